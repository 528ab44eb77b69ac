#include "plugins/relations/search/Refiner.h"

#include "core/base/Text.h"
#include "core/metrics/algebra/Algebra.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace latentlens::relations {
namespace {

constexpr int mostIterations = 40;
constexpr int mostStalls = 3;
constexpr int mostDampings = 8;

double withDigits(double value, int digits)
{
    return parseNumber(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

double plainValue(const Term &term, const Signature &signature)
{
    return term.kind == Term::Kind::Factor ? 2 : withDigits(term.unit(signature), 1);
}

/// The differences in one row, on enough samples to outnumber the terms.
std::optional<RowMatrixD> errorsOf(const Relation &relation, const Trial &trial)
{
    Samples followUps;
    for (const Sample &sample : trial.samples() | std::views::take(2 * relation.terms.size() + 2))
        followUps.push_back(relation(sample));
    const std::optional differences = trial.differences(followUps);
    if (!differences)
        return std::nullopt;
    return RowMatrixD(Eigen::Map<const RowMatrixD>(differences->data(), 1, differences->size()));
}

/// One row for each term, per unit of it. A pinned term's is zero.
RowMatrixD slopesOf(const Relation &relation, int pinned, const RowMatrixD &errors, const Refiner &refiner)
{
    const double step = std::clamp(refiner.trial.tolerance(), 1e-7, 1e-2);
    RowMatrixD slopes = RowMatrixD::Zero(std::ssize(relation.terms), errors.cols());
    for (int term = pinned; term < slopes.rows(); ++term) {
        Relation nudged = relation;
        nudged.terms[term].value += step * nudged.terms[term].unit(refiner.signature);
        if (const std::optional changed = errorsOf(nudged, refiner.trial))
            slopes.row(term) = (*changed - errors) / step;
    }
    return slopes;
}

Relation stepped(Relation relation, int pinned, const Spectrum &curvature, const RowMatrixD &gradient,
                 double damping, const Signature &signature)
{
    Eigen::RowVectorXd step = Eigen::RowVectorXd::Zero(gradient.cols());
    for (int axis = 0; axis < curvature.values.size(); ++axis)
        step -= curvature.vectors.row(axis) * (curvature.vectors.row(axis).dot(gradient.row(0)) /
                                               (curvature.values[axis] + damping * curvature.values[0]));
    for (int index = pinned; index < step.size(); ++index) {
        Term &term = relation.terms[index];
        const double unit = term.unit(signature);
        term.value = std::clamp(term.value + step[index] * unit, -termBound * unit, termBound * unit);
    }
    return relation;
}

} // namespace

Relation Refiner::polished(Relation relation, int pinned) const
{
    std::optional<RowMatrixD> errors;
    if (std::ssize(relation.terms) > pinned)
        errors = errorsOf(relation, trial);
    double damping = 1e-4;
    for (int iteration = 0, stalls = 0; errors && iteration < mostIterations && stalls < mostStalls;
         ++iteration) {
        const double before = errors->norm();
        if (before < 1e-6 * trial.tolerance())
            break;
        const RowMatrixD slopes = slopesOf(relation, pinned, *errors, *this);
        if (const double steepness = slopes.squaredNorm(); steepness == 0 || !std::isfinite(steepness))
            break;
        const Spectrum curvature = symmetricSpectrum(productWithTransposed(slopes, slopes));
        const RowMatrixD gradient = productWithTransposed(*errors, slopes);
        for (int attempt = 0;; ++attempt, damping *= 10) {
            if (attempt == mostDampings)
                return relation;
            Relation next = stepped(relation, pinned, curvature, gradient, damping, signature);
            if (std::optional after = errorsOf(next, trial); after && after->norm() < before) {
                relation = std::move(next);
                errors = std::move(after);
                break;
            }
        }
        damping = std::max(damping / 10, 1e-12);
        stalls = errors->norm() > 0.98 * before ? stalls + 1 : 0;
    }
    return relation;
}

bool Refiner::isContinuous(Relation relation) const
{
    if (relation.terms.empty())
        return false;
    Term &first = relation.terms[0];
    const double value = first.value;
    const double size = std::max(std::abs(value), 0.05 * first.unit(signature));
    // Both ways, since one may push another term past its bound.
    return std::ranges::any_of(std::array{-0.17, 0.17}, [&](double change) {
        first.value = value + change * size;
        return trial.holds(polished(relation, 1));
    });
}

Relation Refiner::anchored(Relation relation) const
{
    for (Term &term : relation.terms)
        term.value = &term == relation.terms.data() ? plainValue(term, signature) : term.identity();
    return polished(std::move(relation), 1);
}

Relation Refiner::plainestMember(Relation relation) const
{
    if (!isContinuous(relation))
        return relation;
    if (Relation member = anchored(relation); trial.holds(member))
        return member;
    for (const double share : {1.0, 0.25}) {
        Relation start = relation;
        start.terms[0].value = share * plainValue(start.terms[0], signature);
        if (Relation member = polished(std::move(start), 1); trial.holds(member))
            return member;
    }
    return relation;
}

std::optional<Relation> Refiner::withFewerParts(const Relation &relation) const
{
    const auto suffices = [&](const Relation &fewer) { return !isIdentity(fewer) && trial.holds(fewer); };
    for (int last = 0; last < std::ssize(relation.moves); ++last) {
        // Two moves go together as well, since one may undo the other.
        for (int first = last; first >= 0; --first) {
            Relation fewer = relation;
            fewer.moves.erase(fewer.moves.begin() + last);
            if (first < last)
                fewer.moves.erase(fewer.moves.begin() + first);
            if (suffices(fewer))
                return fewer;
        }
    }
    for (const bool refits : {false, true}) {
        for (auto term = std::ssize(relation.terms) - 1; term >= 0; --term) {
            Relation fewer = relation;
            fewer.terms.erase(fewer.terms.begin() + term);
            // A refit may slide into another relation altogether. Only a new family is a gain.
            if (refits)
                fewer = polished(std::move(fewer));
            if (suffices(fewer) && (!refits || (isNew(fewer) && isContinuous(fewer))))
                return fewer;
        }
    }
    return std::nullopt;
}

Relation Refiner::rounded(Relation relation) const
{
    const double allowed = std::max(trial.residual(relation), trial.tolerance() / 100);
    for (std::size_t term = 0; term < relation.terms.size(); ++term) {
        const double value = relation.terms[term].value;
        const bool isTiny = std::abs(value) < 1e-3 * relation.terms[term].unit(signature);
        for (const double plainer :
             {isTiny ? 0 : withDigits(value, 1), withDigits(value, 2), withDigits(value, 4)}) {
            Relation candidate = relation;
            candidate.terms[term].value = plainer;
            if (!isIdentity(candidate) && trial.residual(candidate) <= allowed) {
                relation = std::move(candidate);
                break;
            }
        }
    }
    std::erase_if(relation.terms, [](const Term &term) { return term.value == term.identity(); });
    return relation;
}

Relation Refiner::simplified(Relation relation) const
{
    relation = plainestMember(std::move(relation));
    while (std::optional fewer = withFewerParts(relation))
        relation = plainestMember(std::move(*fewer));
    for (Move &move : relation.moves) {
        const int found = move.by;
        for (move.by = std::min(1, found); move.by < found; ++move.by) {
            if (found % move.by == 0 && !isIdentity(relation) && trial.holds(relation))
                break;
        }
    }
    for (Term &term : relation.terms) {
        if (term.kind != Term::Kind::Offset || term.value > 0)
            continue;
        term.value = -term.value;
        if (!trial.holds(relation) || !isNew(relation))
            term.value = -term.value;
    }
    return rounded(std::move(relation));
}

} // namespace latentlens::relations
