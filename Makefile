# A thin front for Meson: it installs what is missing and keeps one directory per kind of build.

PREFIX ?= /usr/local
PYTHON := /usr/bin/python3
CHECKED := -Dtests=true -Dwerror=true
OPTIONS_build := -Db_lto=true -Db_lto_threads=$(shell nproc)
OPTIONS_build/plain := $(CHECKED)
OPTIONS_build/asan := $(CHECKED) -Doptimization=1 -Db_sanitize=address,undefined
OPTIONS_build/tsan := $(CHECKED) -Doptimization=1 -Db_sanitize=thread
BUILDS := build build/plain build/asan build/tsan

.PHONY: all demo test test-pgo test-arm64 lint format bench install dist deb clean $(BUILDS)
.NOTPARALLEL:

all: build

$(BUILDS):
	@tools/install-packages build $(if $(filter build,$@),,test)
	@tools/configure $@ $(OPTIONS_$@)
	@ninja -C $@

demo: build
	@tools/demo

test: $(BUILDS) lint
	$(PYTHON) -m pytest -n auto --builds=build/plain,build/asan,build/tsan

# These need large downloads, so CI leaves them out.
test-pgo test-arm64: build
	tools/$@

lint: build/plain
	tools/lint

format:
	tools/lint --format

bench: build
	@tools/install-packages bench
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
