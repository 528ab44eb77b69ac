#include "plugins/relations/search/Families.h"

#include <algorithm>
#include <numeric>

namespace latentlens::relations {
namespace {

constexpr int mostDenseValues = 16;
constexpr int mostMoves = 4;
constexpr int mostTerms = 6;
constexpr int mostMixedElements = 4;
constexpr std::size_t mostOpeningsOfASize = 120;
constexpr double jumpChance = 0.2;

/// An input of one value is named as a whole, so that all families name it alike.
std::vector<Place> elementsOf(const Signature &signature)
{
    std::vector<Place> places;
    for (int input = 0; input < signature.count(); ++input) {
        const std::int64_t size = sizeOf(signature.inputs[input].shape);
        for (int element = 0; element < size; ++element)
            places.push_back({input, size == 1 ? Place::whole : element});
    }
    return places;
}

/// Each grid alone, and those of one shape together. Coordinates are not grids.
std::vector<std::vector<int>> gridGroups(const Signature &signature)
{
    std::vector<int> grids(signature.count());
    std::iota(grids.begin(), grids.end(), 0);
    for (int input = 0; input < signature.count(); ++input) {
        for (int axis = 0; axis < std::ssize(signature.inputs[input].shape); ++axis)
            std::erase(grids, signature.coordinatesOf(input, axis));
    }
    std::vector<std::vector<int>> groups;
    for (const int grid : grids) {
        groups.push_back({grid});
        std::vector<int> alike = grids;
        std::erase_if(
            alike, [&](int other) { return signature.inputs[other].shape != signature.inputs[grid].shape; });
        if (alike.size() > 1 && alike.front() == grid)
            groups.push_back(alike);
    }
    return groups;
}

void addGridMoves(std::vector<Move> &moves, const std::vector<int> &grids, const Signature &signature)
{
    const Shape &shape = signature.inputs[grids[0]].shape;
    const auto sameShape = std::ranges::count(signature.inputs, shape, &Input::shape);
    // A grid that changed its shape alone would no longer fit its fellows.
    const bool mayReshape = signature.anyShape && sameShape == std::ssize(grids);
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (shape[axis] == 1)
            continue;
        moves.push_back({Move::Kind::Reverse, grids, axis});
        // If any shift holds, so does the one by its greatest common divisor with the length.
        for (int by = 1; by < shape[axis]; ++by) {
            if (shape[axis] % by == 0)
                moves.push_back({Move::Kind::Shift, grids, axis, 0, by});
        }
        for (int other = axis + 1; other < std::ssize(shape); ++other) {
            Move move{Move::Kind::Transpose, grids, axis, other};
            const int first = signature.coordinatesOf(grids[0], axis);
            if (const int second = signature.coordinatesOf(grids[0], other); first >= 0 && second >= 0) {
                move.first = {first};
                move.second = {second};
            }
            if (shape[axis] == shape[other] || mayReshape)
                moves.push_back(move);
        }
    }
}

std::vector<int> randomChoices(int size, int count, RandomStream &random)
{
    std::vector<int> choices(count);
    std::iota(choices.begin(), choices.end(), 0);
    random.shuffle(std::span(choices));
    choices.resize(std::min(size, count));
    std::ranges::sort(choices);
    return choices;
}

/// All sets of that size in a random order, or some of them where they are many.
std::vector<std::vector<int>> choiceSets(int size, int count, RandomStream &random)
{
    double possible = 1;
    for (int taken = 0; taken < size; ++taken)
        possible = possible * (count - taken) / (taken + 1);
    const double wanted = size == 1 ? possible : std::min(possible, double(mostOpeningsOfASize));
    std::vector<std::vector<int>> sets;
    while (double(sets.size()) < wanted) {
        if (std::vector set = randomChoices(size, count, random); !std::ranges::contains(sets, set))
            sets.push_back(std::move(set));
    }
    return sets;
}

} // namespace

std::int64_t largestSampleFor(Family family)
{
    if (family == Family::Dense)
        return mostDenseValues;
    return family == Family::Grid || family == Family::Blocks ? mostValuesPerSample : mostElements;
}

Pool::Pool(Family family, const Signature &signature)
    : family(family)
    , signature(signature)
{
    if (signature.size() > largestSampleFor(family))
        return;
    if (family == Family::Grid) {
        for (const std::vector<int> &grids : gridGroups(signature))
            addGridMoves(moves, grids, signature);
        return;
    }
    std::vector<Place> places(signature.count());
    std::ranges::generate(places, [input = 0]() mutable { return Place{input++}; });
    if (family != Family::Blocks)
        places = elementsOf(signature);
    for (const Place target : places) {
        if (family == Family::Permutation)
            moves.push_back({.kind = Move::Kind::Negate, .first = target});
        else
            terms.push_back({Term::Kind::Factor, target});
        for (const Place source : places) {
            if (family == Family::Permutation && target < source)
                moves.push_back({.kind = Move::Kind::Swap, .first = target, .second = source});
            else if (family == Family::Dense && target != source)
                terms.push_back({Term::Kind::Mix, target, source});
        }
        if (family != Family::Permutation)
            terms.push_back({Term::Kind::Offset, target});
    }
}

int Pool::choiceCount() const
{
    return int(family == Family::Dense ? signature.size() : std::ssize(terms));
}

double Pool::randomValue(const Term &term, RandomStream &random) const
{
    return (2 * random.uniform() - 1) * termBound * term.unit(signature);
}

Move Pool::randomMove(RandomStream &random) const
{
    Move move = moves[random.below(moves.size())];
    if (move.kind == Move::Kind::Shift && random.below(2) == 0)
        move.by = 1 + int(random.below(signature.inputs[move.inputs[0]].shape[move.axis] - 1));
    return move;
}

Relation Pool::withChoices(std::span<const int> choices, bool withOffsets, RandomStream &random) const
{
    Relation relation;
    std::vector<Place> mixed;
    for (const int choice : choices) {
        if (family == Family::Dense)
            mixed.push_back(elementsOf(signature)[choice]);
        else
            relation.terms.push_back(terms[choice]);
    }
    for (const Term &term : terms) {
        if (std::ranges::contains(mixed, term.target) && (withOffsets || term.kind != Term::Kind::Offset) &&
            (term.kind != Term::Kind::Mix || std::ranges::contains(mixed, term.source)))
            relation.terms.push_back(term);
    }
    for (Term &term : relation.terms)
        term.value = randomValue(term, random);
    return relation;
}

std::vector<Relation> Pool::openings(RandomStream &random) const
{
    std::vector<Relation> starts;
    starts.reserve(moves.size());
    for (const Move &move : moves)
        starts.push_back({.moves = {move}});
    random.shuffle(std::span(starts));
    for (int size = 1; size <= std::min(3, choiceCount()); ++size) {
        if (family == Family::Dense && size != 2)
            continue;
        for (const std::vector<int> &choices : choiceSets(size, choiceCount(), random))
            starts.push_back(withChoices(choices, false, random));
    }
    return starts;
}

Relation Pool::randomStart(RandomStream &random) const
{
    if (!moves.empty())
        return {.moves = {randomMove(random), randomMove(random)}};
    const int most = std::min(choiceCount(), family == Family::Dense ? mostMixedElements : mostTerms);
    const std::vector choices = randomChoices(1 + int(random.below(most)), choiceCount(), random);
    return withChoices(choices, random.below(2) == 0, random);
}

Relation Pool::neighbour(Relation relation, double deviation, RandomStream &random) const
{
    if (std::vector<Move> &made = relation.moves; !made.empty()) {
        const auto chosen = made.begin() + random.below(made.size());
        const std::uint32_t action = random.below(3);
        if (action == 0 && made.size() > 1)
            made.erase(chosen);
        else if (action == 1 && made.size() < mostMoves)
            made.push_back(randomMove(random));
        else
            *chosen = randomMove(random);
        return relation;
    }
    const bool jumps = random.uniform() < jumpChance;
    for (int changes = jumps ? 1 : 1 + int(random.below(2)); changes > 0; --changes) {
        Term &term = relation.terms[random.below(relation.terms.size())];
        const double unit = term.unit(signature);
        if (jumps)
            term.value = random.below(2) == 0 ? -term.value : randomValue(term, random);
        else
            term.value = std::clamp(term.value + deviation * unit * random.normal(), -termBound * unit,
                                    termBound * unit);
    }
    return relation;
}

} // namespace latentlens::relations
