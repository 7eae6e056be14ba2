/* Prints 16 random bytes from each source, and then from a child and from the next program. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void show(const unsigned char *bytes)
{
    for (int i = 0; i < 16; i++)
        printf("%02x", bytes[i]);
    puts("");
    fflush(stdout);
}

static void show_getrandom(void)
{
    unsigned char bytes[16];
    syscall(SYS_getrandom, bytes, sizeof bytes, 0);
    show(bytes);
}

int main(int argc, char **argv)
{
    unsigned char bytes[16] = {0};
    show((const unsigned char *)getauxval(AT_RANDOM));
    show_getrandom();
    if (argc > 1)
        return 0;
    if (read(open("/dev/urandom", O_RDONLY), bytes, sizeof bytes) != sizeof bytes)
        return 1;
    show(bytes);
    struct iovec halves[] = {{bytes, 5}, {bytes + 5, 11}};
    if (readv(open("/dev/random", O_RDONLY), halves, 2) != sizeof bytes)
        return 1;
    show(bytes);
#ifdef __x86_64__
    __asm__ volatile("rdrand %0" : "=r"(*(unsigned long *)bytes));
    show(bytes);
#else
    show_getrandom();
#endif
    for (int child = 0; child < 2; child++) {
        if (fork() == 0) {
            show_getrandom();
            return 0;
        }
        wait(NULL);
    }
    show_getrandom();
    return execl(argv[0], argv[0], "again", NULL);
}
