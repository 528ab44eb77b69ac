#include "plugins/relations/model/RelationFile.h"

#include "core/base/Error.h"
#include "core/data/common/TextFile.h"
#include "plugins/relations/model/Wording.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace latentlens::relations {
namespace {

constexpr std::string_view formatName = "latentlens-relations";
constexpr int formatVersion = 1;
constexpr int mostInputs = 256;
constexpr int mostAxes = 8;
constexpr int deepestNesting = 64;
constexpr std::array<std::string_view, 5> moveNames{"reverse", "shift", "transpose", "swap", "negate"};
constexpr std::array<std::string_view, 3> termNames{"factor", "mix", "offset"};

void require(bool holds, const std::string &fault)
{
    if (!holds)
        throw std::invalid_argument(fault);
}

const Json &listOf(Json &&json, std::string_view what) = delete;

const Json &listOf(const Json &json, std::string_view what)
{
    require(json.is_array(), fmt::format("{} must be a list", what));
    return json;
}

int wholeNumber(const Json &json, std::string_view what, std::int64_t lowest, std::int64_t highest)
{
    const double number = json.is_number() ? json.get<double>() : NAN;
    require(number >= double(lowest) && number <= double(highest) && number == std::floor(number),
            fmt::format("{} must be a whole number from {} to {}", what, lowest, highest));
    return int(number);
}

int kindOf(const Json &json, std::span<const std::string_view> names)
{
    const auto found = std::ranges::find(names, json.at("kind").get<std::string>());
    require(found != names.end(), fmt::format("a kind must be one of {}", fmt::join(names, ", ")));
    return int(found - names.begin());
}

/// A misspelt key would otherwise change the relation without a word.
void allowOnly(const Json &json, std::initializer_list<std::string_view> keys)
{
    require(json.is_object(), "an object is missing");
    for (const auto &item : json.items())
        require(std::ranges::contains(keys, item.key()),
                fmt::format("there is no key \"{}\" here", item.key()));
}

Json placeToJson(Place place, const Signature &signature)
{
    const std::string &name = signature.inputs[place.input].name;
    return place.element == Place::whole ? Json(name) : Json::array({name, place.element});
}

int toInput(const Json &json, const Signature &signature)
{
    const auto name = json.get<std::string>();
    const auto found = std::ranges::find(signature.inputs, name, &Input::name);
    require(found != signature.inputs.end(), fmt::format("there is no input \"{}\"", name));
    return int(found - signature.inputs.begin());
}

Place toPlace(const Json &json, const Signature &signature)
{
    if (!json.is_array())
        return {toInput(json, signature)};
    require(json.size() == 2, "an element is written as [input, index]");
    const int input = toInput(json.at(0), signature);
    return {input,
            wholeNumber(json.at(1), "an element's index", 0, sizeOf(signature.inputs[input].shape) - 1)};
}

Place toElement(const Json &json, const Signature &signature)
{
    const Place place = toPlace(json, signature);
    require(place.element != Place::whole || sizeOf(signature.inputs[place.input].shape) == 1,
            "swap, negate and mix take single elements, written as [input, index]");
    return place;
}

Json moveToJson(const Move &move, const Signature &signature)
{
    Json json = Json::object({{"kind", moveNames[int(move.kind)]}});
    for (const int input : move.inputs)
        json["inputs"].push_back(signature.inputs[input].name);
    if (!move.inputs.empty())
        json["axis"] = move.axis;
    if (move.kind == Move::Kind::Shift)
        json["by"] = move.by;
    if (move.kind == Move::Kind::Transpose)
        json["other_axis"] = move.otherAxis;
    if (move.first.input >= 0)
        json["first"] = placeToJson(move.first, signature);
    if (move.second.input >= 0)
        json["second"] = placeToJson(move.second, signature);
    return json;
}

void readGridMove(Move &move, const Json &json, const Signature &signature)
{
    std::int64_t rank = mostAxes;
    for (const Json &name : listOf(json.at("inputs"), "a move's inputs")) {
        move.inputs.push_back(toInput(name, signature));
        rank = std::min<std::int64_t>(rank, std::ssize(signature.inputs[move.inputs.back()].shape));
    }
    require(!move.inputs.empty() && rank > 0, "a move needs inputs that have axes");
    move.axis = wholeNumber(json.at("axis"), "an axis", 0, rank - 1);
    if (move.kind == Move::Kind::Shift) {
        const int length = signature.inputs[move.inputs.front()].shape[move.axis];
        move.by = (wholeNumber(json.at("by"), "a shift", -mostValuesPerSample, mostValuesPerSample) % length +
                   length) %
                  length;
        require(move.by > 0, "a shift by the axis's length changes nothing");
    }
    if (move.kind != Move::Kind::Transpose)
        return;
    move.otherAxis = wholeNumber(json.at("other_axis"), "an axis", 0, rank - 1);
    if (!json.contains("first") && !json.contains("second"))
        return;
    move.first = {toInput(json.at("first"), signature)};
    move.second = {toInput(json.at("second"), signature)};
    for (const Place place : {move.first, move.second})
        require(signature.inputs[place.input].shape.size() == 1, "coordinates must be vectors");
}

Move toMove(const Json &json, const Signature &signature)
{
    allowOnly(json, {"kind", "inputs", "axis", "other_axis", "by", "first", "second"});
    Move move{Move::Kind(kindOf(json, moveNames))};
    if (move.kind == Move::Kind::Swap)
        move.second = toElement(json.at("second"), signature);
    if (move.kind == Move::Kind::Swap || move.kind == Move::Kind::Negate)
        move.first = toElement(json.at("first"), signature);
    else
        readGridMove(move, json, signature);
    return move;
}

Json termToJson(const Term &term, const Signature &signature)
{
    Json json{{"kind", termNames[int(term.kind)]},
              {"target", placeToJson(term.target, signature)},
              {"value", term.value}};
    if (term.kind == Term::Kind::Mix)
        json["source"] = placeToJson(term.source, signature);
    return json;
}

Term toTerm(const Json &json, const Signature &signature)
{
    allowOnly(json, {"kind", "target", "source", "value"});
    const auto kind = Term::Kind(kindOf(json, termNames));
    const bool mixes = kind == Term::Kind::Mix;
    require(json.at("value").is_number(), "a term's value must be a number");
    return {kind, (mixes ? toElement : toPlace)(json.at("target"), signature),
            mixes ? toElement(json.at("source"), signature) : Place(), json.at("value").get<double>()};
}

Discovery toDiscovery(const Json &json, const Signature &signature)
{
    allowOnly(json, {"text", "family", "note", "novelty", "moves", "terms", "verdicts"});
    Discovery found{{}, json.value("family", ""), json.value("note", "")};
    if (json.contains("novelty") && !json.at("novelty").is_null())
        found.novelty = json.at("novelty").get<double>();
    Relation &relation = found.relation;
    const Json moves = json.value("moves", Json::array());
    const Json terms = json.value("terms", Json::array());
    bool namesElements = false;
    for (const Json &move : listOf(moves, "moves"))
        namesElements |= relation.moves.emplace_back(toMove(move, signature)).inputs.empty();
    for (const Json &entry : listOf(terms, "terms")) {
        const Term &term = relation.terms.emplace_back(toTerm(entry, signature));
        namesElements |= term.target.element != Place::whole || term.kind == Term::Kind::Mix;
    }
    require(!relation.isEmpty(), "it has neither moves nor terms");
    require(!namesElements || signature.size() <= mostElements,
            fmt::format("single elements can be named only among {} values or fewer", mostElements));
    require(!namesElements || !std::ranges::contains(relation.moves, Move::Kind::Transpose, &Move::kind),
            "single elements cannot be named beside a transposition");
    return found;
}

} // namespace

Json toJson(const RelationFile &file)
{
    const Signature &signature = file.signature;
    Json json{{"format", formatName},    {"version", formatVersion},
              {"subject", file.subject}, {"tolerance", signature.tolerance},
              {"inputs", Json::array()}, {"relations", Json::array()}};
    for (const Input &input : signature.inputs) {
        json["inputs"].push_back(
            {{"name", input.name}, {"shape", input.shape}, {"magnitude", input.magnitude}});
        if (!input.axes.empty())
            json["inputs"].back()["axes"] = input.axes;
    }
    for (const Discovery &found : file.relations) {
        Json entry{{"text", describe(found.relation, signature)},
                   {"family", found.family},
                   {"note", found.note},
                   {"novelty", found.novelty}};
        for (const Move &move : found.relation.moves)
            entry["moves"].push_back(moveToJson(move, signature));
        for (const Term &term : found.relation.terms)
            entry["terms"].push_back(termToJson(term, signature));
        json["relations"].push_back(entry);
    }
    return json;
}

std::vector<Input> inputsFromJson(const Json &list)
{
    wholeNumber(listOf(list, "inputs").size(), "the number of inputs", 1, mostInputs);
    std::vector<Input> inputs;
    double total = 0;
    for (const Json &json : list) {
        allowOnly(json, {"name", "shape", "axes", "magnitude", "range", "value", "limits"});
        require(json.value("name", Json()).is_string(),
                fmt::format("input {} needs a name", inputs.size() + 1));
        Input input{json.at("name").get<std::string>()};
        require(!input.name.empty() && !std::ranges::contains(inputs, input.name, &Input::name),
                "each input needs a name of its own");
        const Json shape = json.value("shape", Json::array());
        wholeNumber(listOf(shape, "a shape").size(), "the number of axes", 0, mostAxes);
        double size = 1;
        for (const Json &length : shape)
            size *= input.shape.emplace_back(wholeNumber(length, "an axis's length", 1, mostValuesPerSample));
        require((total += size) <= mostValuesPerSample,
                fmt::format("the inputs may hold {} values at most", mostValuesPerSample));
        input.axes = json.value("axes", input.axes);
        input.magnitude = json.value("magnitude", 1.0);
        require(input.magnitude > 0, "a magnitude must be above 0");
        inputs.push_back(std::move(input));
    }
    return inputs;
}

RelationFile relationsFromJson(const Json &json)
{
    require(json.is_object() && json.value("format", "") == formatName,
            fmt::format("its format is not \"{}\"", formatName));
    require(json.at("version") == formatVersion, fmt::format("only version {} can be read", formatVersion));
    // The last four are what --json adds.
    allowOnly(json, {"format", "version", "subject", "tolerance", "inputs", "relations", "violated", "search",
                     "attributes", "seconds"});
    RelationFile file{json.value("subject", ""), {inputsFromJson(json.at("inputs"))}};
    file.signature.tolerance = json.value("tolerance", file.signature.tolerance);
    require(file.signature.tolerance > 0, "the tolerance must be above 0");
    for (const Json &entry : listOf(json.at("relations"), "relations")) {
        try {
            file.relations.push_back(toDiscovery(entry, file.signature));
        } catch (const std::exception &fault) {
            require(false, fmt::format("in relation {}, {}", file.relations.size() + 1, faultOf(fault)));
        }
    }
    return file;
}

RelationFile readRelations(const std::filesystem::path &path)
{
    const std::string text = data::readText(path);
    try {
        RelationFile file = relationsFromJson(parseJsonText(text));
        require(!file.relations.empty(), "it holds none");
        return file;
    } catch (const std::exception &fault) {
        throw Error(Error::Kind::Input, path,
                    fmt::format("Its relations cannot be read: {}.", faultOf(fault)),
                    "Give a file that relations --save wrote, or one in that format.");
    }
}

std::string faultOf(const std::exception &exception)
{
    constexpr std::size_t longest = 240;
    const std::string text = exception.what();
    return text.substr(text.starts_with("[json.") ? text.find("] ") + 2 : 0, longest);
}

Json parseJsonText(std::string_view text)
{
    return Json::parse(text, [](int depth, Json::parse_event_t, Json &) {
        if (depth > deepestNesting)
            throw std::invalid_argument("it is nested too deeply");
        return true;
    });
}

} // namespace latentlens::relations
