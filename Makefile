# A thin front for Meson: it installs what is missing and keeps one directory per kind of build.

PREFIX ?= /usr/local
PYTHON := /usr/bin/python3
# Line tables are enough for a sanitizer's report, and build much faster than full debug information.
CHECKED := -Dtests=true -Dwerror=true -Ddebug=false -Dc_args=-g1
OPTIONS_build := -Db_lto=true -Db_lto_threads=$(shell nproc)
OPTIONS_build/plain := $(CHECKED)
OPTIONS_build/asan := $(CHECKED) -Doptimization=1 -Db_sanitize=address,undefined
OPTIONS_build/tsan := $(CHECKED) -Doptimization=1 -Db_sanitize=thread
OPTIONS_build/fuzz := -Dfuzz=true -Doptimization=1 -Db_sanitize=address,undefined -Db_lundef=false \
	-Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
TEST_BUILDS := build/plain build/asan build/tsan
SECONDS ?= 600

.PHONY: all demo test test-pgo test-arm64 fuzz lint format bench install dist deb clean
.PHONY: build-packages test-packages build $(TEST_BUILDS)
.NOTPARALLEL:

all: build

build-packages test-packages:
	@tools/install-packages $(@:-packages=)

$(TEST_BUILDS): test-packages
build $(TEST_BUILDS): build-packages
	@tools/configure $@ $(OPTIONS_$@)
	@ninja -C $@

demo: build
	@tools/demo

test: $(TEST_BUILDS) lint
	$(PYTHON) -m pytest -n auto --builds=build/plain,build/asan,build/tsan

# These need large downloads, so CI leaves them out.
test-pgo test-arm64: build
	tools/$@

fuzz:
	@tools/install-packages build fuzz
	@CC=clang tools/configure build/fuzz $(OPTIONS_build/fuzz)
	@ninja -C build/fuzz
	tools/fuzz $(SECONDS) $(TARGETS)

lint: build/plain
	tools/lint

format:
	tools/lint --format

bench: build
	@tools/install-packages test bench
	$(PYTHON) -m bench $(SUITES)

install: build
	meson configure build --prefix=$(PREFIX)
	DESTDIR=$(abspath $(DESTDIR)) meson install -C build

dist: build
	meson dist -C build --no-tests --allow-dirty

deb: build
	@tools/install-packages deb
	packaging/make-deb

clean:
	rm -rf build
