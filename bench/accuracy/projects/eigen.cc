/* Usage: PROGRAM dense|sparse. Solves a dense linear system, or spreads heat over a grid. */
#include "driver.h"

#include <cmath>
#include <eigen3/Eigen/LU>
#include <eigen3/Eigen/SparseCore>
#include <random>

enum { UNKNOWNS = 400, SIDE = 120, CELLS = SIDE * SIDE, STEPS = 250 };

static Eigen::MatrixXd draw_matrix(int rows, int columns)
{
    std::minstd_rand draw;
    Eigen::MatrixXd matrix(rows, columns);
    for (double &value : matrix.reshaped())
        value = draw() % 2001 / 1000.0 - 1;
    return matrix;
}

static double solve_dense()
{
    Eigen::MatrixXd factor = draw_matrix(UNKNOWNS, UNKNOWNS);
    Eigen::MatrixXd system = factor * factor;
    Eigen::VectorXd solution = system.partialPivLu().solve(Eigen::VectorXd::Ones(UNKNOWNS));
    return solution.norm();
}

static double spread_heat()
{
    Eigen::SparseMatrix<double> step(CELLS, CELLS);
    step.reserve(Eigen::VectorXi::Constant(CELLS, 5));
    for (int cell = 0; cell < CELLS; cell++)
        for (int offset : {-SIDE, -1, 0, 1, +SIDE})
            step.insert((cell + offset + CELLS) % CELLS, cell) = 0.2;
    step.makeCompressed();
    Eigen::VectorXd heat = draw_matrix(CELLS, 1);
    for (int count = 0; count < STEPS; count++)
        heat = step * heat;
    return heat.norm();
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    double result = std::string(argv[1]) == "dense" ? solve_dense() : spread_heat();
    /* The last digits differ between builds. */
    return report(std::llround(result * 1000));
}
