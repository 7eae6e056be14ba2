/* Waits in io_uring for what another thread writes later. Exits 77 if the system has none. */
#define _GNU_SOURCE 1
#include <liburing.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static int ends[2];

static void *write_later(void *unused)
{
    usleep(200000);
    return write(ends[1], "go", 2) == 2 ? unused : ends;
}

int main(void)
{
    struct io_uring ring;
    struct io_uring_cqe *done = NULL;
    pthread_t writer;
    char bytes[2];
    if (io_uring_queue_init(4, &ring, 0) != 0)
        return 77;
    if (pipe(ends) != 0 || pthread_create(&writer, NULL, write_later, NULL) != 0)
        return 1;
    io_uring_prep_read(io_uring_get_sqe(&ring), ends[0], bytes, sizeof bytes, 0);
    io_uring_submit(&ring);
    if (io_uring_wait_cqe(&ring, &done) != 0)
        return 1;
    printf("read %d\n", done->res);
    return pthread_join(writer, NULL);
}
