/* A toy optimiser that marks each pass as a phase. Try: benchcli run --phases passes */
#include <benchcli.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { PROGRAM_SIZE = 50000, REACH = 8 };

typedef enum { DEAD, CONSTANT, INPUT, ADD, MULTIPLY, OUTPUT } Operation;

typedef struct {
    Operation operation;
    uint32_t left, right; /* earlier instructions */
    uint32_t value;
} Instruction;

static Instruction program[PROGRAM_SIZE];

static uint32_t next_random(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 8;
}

static int generate(void)
{
    static const Operation mix[] = {CONSTANT, CONSTANT, CONSTANT, INPUT,
                                    ADD,      ADD,      MULTIPLY, OUTPUT};
    for (uint32_t i = 0; i < PROGRAM_SIZE; i++) {
        program[i].operation = i < REACH ? CONSTANT : mix[next_random() % 8];
        program[i].left = i - 1 - next_random() % REACH;
        program[i].right = i - 1 - next_random() % REACH;
        program[i].value = next_random() % 100;
    }
    return PROGRAM_SIZE;
}

/* Going backwards, it folds one level at a time, and so takes several rounds. */
static int fold_constants(void)
{
    int changes = 0;
    for (Instruction *next = program + PROGRAM_SIZE; next-- > program + REACH;) {
        const Instruction *left = &program[next->left];
        const Instruction *right = &program[next->right];
        if ((next->operation != ADD && next->operation != MULTIPLY) ||
            left->operation != CONSTANT || right->operation != CONSTANT)
            continue;
        next->value =
            next->operation == ADD ? left->value + right->value : left->value * right->value;
        next->operation = CONSTANT;
        changes++;
    }
    return changes;
}

static int remove_dead_code(void)
{
    bool is_used[PROGRAM_SIZE] = {false};
    int changes = 0;
    for (size_t i = PROGRAM_SIZE; i-- > 0;) {
        Instruction *next = &program[i];
        if (!is_used[i] && next->operation != OUTPUT && next->operation != DEAD) {
            next->operation = DEAD;
            changes++;
        }
        if (next->operation >= ADD)
            is_used[next->left] = is_used[next->right] = true;
    }
    return changes;
}

static int run_pass(const char *name, const char *counter, int (*pass)(void))
{
    benchcli_begin(name);
    int count = pass();
    benchcli_count(counter, count);
    benchcli_end(name);
    return count;
}

int main(void)
{
    run_pass("generate", "instructions.made", generate);
    benchcli_begin("optimise");
    int rounds = 0;
    for (; run_pass("fold", "fold.changes", fold_constants) > 0; rounds++)
        run_pass("dce", "dce.changes", remove_dead_code);
    benchcli_end("optimise");
    printf("%d rounds\n", rounds);
    return 0;
}
