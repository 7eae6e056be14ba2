/* scripts/fuzz compiles this into the first input of the target `executable`. */

const char build[] = "API20220829,NTS";
long executor_globals[4];
void *zend_compile_file;

long elsewhere(long number);
long execute_ex(long count);

static long square(long number)
{
    return number * number;
}

long execute_ex(long count)
{
    __asm__ volatile(".rept 100\n.byte 0x41, 0xff, 0x27, 0\n.endr");
    for (long i = 0; i < count; i++)
        executor_globals[0] += square(elsewhere(i));
    return executor_globals[0];
}
