#include "plugins/relations/model/RelationMatrix.h"

#include "core/metrics/algebra/Algebra.h"
#include "plugins/relations/model/Wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens::relations {
namespace {

/// A longer axis is drawn as if it had this length.
constexpr int mostPositions = 256;

Sample zeros(const Signature &signature)
{
    Sample sample;
    for (const Input &input : signature.inputs)
        sample.push_back({input.shape, Eigen::VectorXd::Zero(sizeOf(input.shape))});
    return sample;
}

void fillExactly(RelationMatrix &matrix, const Relation &relation, const Signature &signature)
{
    const Sample origin = zeros(signature);
    const Sample offsets = relation(origin);
    Signature after = signature;
    std::vector<Place> rows;
    std::vector<Place> columns;
    for (int input = 0; input < signature.count(); ++input) {
        after.inputs[input].shape = offsets[input].shape;
        for (int element = 0; element < offsets[input].values.size(); ++element)
            matrix.rows.push_back(describe(rows.emplace_back(input, element), after));
        for (int element = 0; element < origin[input].values.size(); ++element)
            matrix.columns.push_back(describe(columns.emplace_back(input, element), signature));
    }
    matrix.gamma.resize(std::ssize(rows), std::ssize(columns));
    matrix.beta.resize(std::ssize(rows));
    for (int column = 0; column < std::ssize(columns); ++column) {
        Sample unit = origin;
        unit[columns[column].input].values[columns[column].element] = 1;
        const Sample image = relation(unit);
        for (int row = 0; row < std::ssize(rows); ++row) {
            const auto [input, element] = rows[row];
            matrix.gamma(row, column) = image[input].values[element] - offsets[input].values[element];
            matrix.beta[row] = offsets[input].values[element] / signature.inputs[input].magnitude;
        }
    }
}

/// For each input and axis, the columns that its positions draw on. What is not moved has one column.
using Lines = std::vector<std::vector<std::vector<int>>>;

Lines nameColumns(RelationMatrix &matrix, const Relation &relation, const Signature &signature)
{
    Lines lines(signature.count());
    for (int input = 0; input < signature.count(); ++input) {
        const Input &described = signature.inputs[input];
        const int first = int(matrix.columns.size());
        lines[input].resize(std::max<std::size_t>(described.shape.size(), 1));
        for (int axis = 0; axis < std::ssize(described.shape); ++axis) {
            const bool isMoved = std::ranges::any_of(relation.moves, [&](const Move &move) {
                return std::ranges::contains(move.inputs, input) &&
                       (move.axis == axis || (move.kind == Move::Kind::Transpose && move.otherAxis == axis));
            });
            const int positions = isMoved ? std::min(described.shape[axis], mostPositions) : 0;
            for (int position = 0; position < positions; ++position) {
                lines[input][axis].push_back(int(matrix.columns.size()));
                matrix.columns.push_back(
                    fmt::format("{}: {} {}", described.name, signature.axisName(input, axis), position));
            }
        }
        if (std::ssize(matrix.columns) == first) {
            lines[input][0] = {first};
            matrix.columns.push_back(described.name);
        }
    }
    return lines;
}

void moveLines(Lines &lines, const Move &move)
{
    for (const int input : move.inputs) {
        std::vector<int> &line = lines[input][move.axis];
        if (move.kind == Move::Kind::Reverse)
            std::ranges::reverse(line);
        else if (move.kind == Move::Kind::Transpose)
            std::swap(line, lines[input][move.otherAxis]);
        else if (!line.empty())
            std::ranges::rotate(line, line.end() - move.by % std::ssize(line));
    }
    if (move.kind == Move::Kind::Transpose && move.first.input >= 0)
        std::swap(lines[move.first.input], lines[move.second.input]);
}

void fillByAxes(RelationMatrix &matrix, const Relation &relation, const Signature &signature)
{
    Lines lines = nameColumns(matrix, relation, signature);
    for (const Move &move : relation.moves)
        moveLines(lines, move);
    matrix.gamma.setZero(std::ssize(matrix.columns), std::ssize(matrix.columns));
    matrix.beta.setZero(matrix.gamma.rows());
    for (int input = 0; input < signature.count(); ++input) {
        const Input &described = signature.inputs[input];
        double factor = 1;
        double offset = 0;
        for (const Term &term : relation.terms) {
            if (term.target.input == input)
                term.kind == Term::Kind::Factor ? factor *= term.value : offset += term.value;
        }
        for (int axis = 0; axis < std::ssize(lines[input]); ++axis) {
            const std::vector<int> &line = lines[input][axis];
            for (int position = 0; position < std::ssize(line); ++position) {
                matrix.gamma(std::ssize(matrix.rows), line[position]) = factor;
                matrix.beta[std::ssize(matrix.rows)] = offset / described.magnitude;
                matrix.rows.push_back(line.size() == 1
                                          ? described.name
                                          : fmt::format("{}: {} {}", described.name,
                                                        signature.axisName(input, axis), position));
            }
        }
    }
}

} // namespace

RelationMatrix::RelationMatrix(const Relation &relation, const Signature &signature)
{
    (signature.size() <= mostElements ? fillExactly : fillByAxes)(*this, relation, signature);
}

bool RelationMatrix::isSingular() const
{
    const Eigen::VectorXd squares = symmetricSpectrum(productWithTransposed(gamma, gamma)).values;
    return squares.minCoeff() <= 1e-14 * squares.maxCoeff();
}

} // namespace latentlens::relations
