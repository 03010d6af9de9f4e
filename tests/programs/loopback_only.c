/* Preloaded into a server that has no option for it, this makes it listen on loopback alone. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
int bind(int socket, const struct sockaddr *address, socklen_t size)
{
    if (address->sa_family == AF_INET) {
        struct sockaddr_in local = *(const struct sockaddr_in *)address;
        local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return (int)syscall(SYS_bind, socket, &local, sizeof local);
    }
    if (address->sa_family == AF_INET6) {
        /* 127.0.0.1 as a socket for both protocols spells it. */
        struct sockaddr_in6 local = *(const struct sockaddr_in6 *)address;
        local.sin6_addr = (struct in6_addr){.s6_addr = {[10] = 0xff, 0xff, 127, 0, 0, 1}};
        return (int)syscall(SYS_bind, socket, &local, sizeof local);
    }
    return (int)syscall(SYS_bind, socket, address, size);
}
