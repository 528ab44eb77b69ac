#include "plugins/relations/search/Ranking.h"

#include "core/metrics/algebra/Algebra.h"
#include "plugins/relations/model/Wording.h"

#include <algorithm>
#include <map>

namespace latentlens::relations {
namespace {

constexpr double covered = 0.95;

/// For each attribute, its value in each relation.
std::map<std::string, Eigen::VectorXd> departuresOf(std::span<const Discovery> relations,
                                                    const Signature &signature)
{
    std::map<std::string, Eigen::VectorXd> columns;
    for (int row = 0; row < std::ssize(relations); ++row) {
        const auto cell = [&](const std::string &name) -> double & {
            return columns.try_emplace(name, Eigen::VectorXd::Zero(std::ssize(relations))).first->second[row];
        };
        for (const Move &move : relations[row].relation.moves)
            cell(attributeOf(move, signature)) += move.kind == Move::Kind::Negate ? -2 : 1;
        for (const Term &term : relations[row].relation.terms)
            cell(attributeOf(term, signature)) += (term.value - term.identity()) / term.unit(signature);
    }
    return columns;
}

} // namespace

Ranking::Ranking(std::span<const Discovery> relations, const Signature &signature)
{
    const std::map columns = departuresOf(relations, signature);
    RowMatrixD centred(std::ssize(relations), std::ssize(columns));
    for (const auto &[name, values] : columns) {
        centred.col(std::ssize(attributes)) = (values.array() - values.mean()).matrix();
        attributes.push_back({name});
    }
    const double total = centred.squaredNorm();
    if (total < 1e-20 || !std::isfinite(total)) {
        attributes.clear();
        return;
    }
    const RowMatrixD transposed = centred.transpose();
    const Spectrum spectrum = symmetricSpectrum(productWithTransposed(transposed, transposed));
    for (const double variance : spectrum.values)
        componentShares.push_back(std::max(variance, 0.0) / total);
    double kept = 0;
    for (int component = 0; component < spectrum.values.size(); ++component) {
        const double variance = spectrum.values[component];
        // Components of equal variance have no order, so they are kept or dropped together.
        if (kept >= covered * total && variance < spectrum.values[component - 1] * (1 - 1e-9))
            break;
        kept += variance;
        for (int attribute = 0; attribute < centred.cols(); ++attribute)
            attributes[attribute].share += variance * std::pow(spectrum.vectors(component, attribute), 2);
    }
    for (Attribute &attribute : attributes)
        attribute.share /= kept;
    std::ranges::stable_sort(attributes, std::greater(), &Attribute::share);
    const Eigen::Index shown = std::min<Eigen::Index>(2, centred.cols());
    coordinates.setZero(centred.rows(), 2);
    coordinates.leftCols(shown) = productWithTransposed(centred, spectrum.vectors.topRows(shown));
}

std::vector<std::string> Ranking::leading() const
{
    std::vector<std::string> names;
    double sum = 0;
    for (auto next = attributes.begin(); next != attributes.end() && sum < covered; ++next) {
        names.push_back(next->name);
        sum += next->share;
    }
    return names;
}

} // namespace latentlens::relations
