/* Multiplies matrices along columns, or along rows. */
#include "pair.h"

enum { ROUNDS = 1 };
enum { SIDE = 384 };
static double a[SIDE][SIDE], b[SIDE][SIDE], product[SIDE][SIDE];

APART static void multiply(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++) {
                if (AFTER)
                    product[i][k] += a[i][j] * b[j][k];
                else
                    product[i][j] += a[i][k] * b[k][j];
            }
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            a[i][j] = next_random() % 10;
            b[i][j] = next_random() % 10;
        }
    for (int round = 0; round < ROUNDS; round++)
        multiply();
    for (int i = 0; i < SIDE; i++)
        sum += (uint64_t)product[i][i];
    return report(sum);
}
