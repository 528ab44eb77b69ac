#include "plugins/stability/setup/Settings.h"

#include "core/base/Error.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/data/OpenDataset.h"
#include "core/data/tables/ClassNames.h"

#include <fmt/format.h>

#include <cmath>

namespace latentlens::stability {
namespace {

using Type = Parameter::Type;

Error misuse(std::string cause, std::string remedy)
{
    return {Error::Kind::Usage, {}, std::move(cause), std::move(remedy)};
}

Parameters inputParameters()
{
    return {{.name = "model",
             .type = Type::Path,
             .label = "Ensemble",
             .help = "XGBoost's JSON or dump, LightGBM's text, CatBoost's JSON or VoTE's JSON.",
             .placeholder = "FILE",
             .required = true},
            {.name = "data",
             .type = Type::Path,
             .label = "Samples",
             .help = "A data set of images, or a table or LIBSVM file of features.",
             .placeholder = "PATH",
             .required = true},
            {.name = "classes",
             .type = Type::Path,
             .label = "Class names",
             .help = "The names of the classes, in the model's order.",
             .placeholder = "FILE"},
            {.name = "sample",
             .type = Type::Texts,
             .label = "Only these samples",
             .help = "Verifies only this sample: its path within the set, or its row from 0.",
             .placeholder = "KEY"},
            {.name = "limit",
             .type = Type::Integer,
             .label = "At most",
             .help = "Verifies only the first so many samples.",
             .minimum = 1}};
}

Parameters regionParameters()
{
    return {
        {.name = "rotate",
         .type = Type::Numbers,
         .label = "Rotation (degrees)",
         .help = "Degrees clockwise. One number reaches both ways.",
         .placeholder = "FROM,TO",
         .minimum = -360,
         .maximum = 360},
        {.name = "scale",
         .type = Type::Numbers,
         .label = "Scaling (percent)",
         .help = "Percent larger. One number reaches both ways.",
         .placeholder = "FROM,TO",
         .minimum = -99,
         .maximum = 1000},
        {.name = "translate",
         .type = Type::Numbers,
         .label = "Translation (pixels)",
         .help = "Pixels to the right and down. One number reaches both ways; four give each direction its "
                 "own range.",
         .placeholder = "FROM,TO",
         .minimum = -limits::modelInputSide,
         .maximum = limits::modelInputSide},
        {.name = "darken",
         .type = Type::Number,
         .label = "Darker by up to",
         .help = "Grey levels out of 255.",
         .defaultValue = "0",
         .minimum = 0,
         .maximum = 255},
        {.name = "brighten",
         .type = Type::Number,
         .label = "Brighter by up to",
         .help = "Grey levels out of 255.",
         .defaultValue = "0",
         .minimum = 0,
         .maximum = 255},
        {.name = "epsilon",
         .type = Type::Number,
         .label = "Or each feature by ±",
         .help = "A plain box, in the model's units, in place of a transformation.",
         .minimum = 0},
        {.name = "steps",
         .type = Type::Integer,
         .label = "Steps",
         .help = "How many evenly spaced parameters divide the range. More make a sound box tighter.",
         .defaultValue = "1001",
         .minimum = 2,
         .maximum = 100'001},
        {.name = "sampled",
         .type = Type::Flag,
         .label = "Sampled parameters only",
         .help = "Covers only the steps themselves, as the paper does. That proves nothing between them."}};
}

Parameters searchParameters()
{
    return {{.name = "time-limit",
             .type = Type::Number,
             .label = "Seconds for a sample",
             .help = "A sample that needs longer is unknown.",
             .defaultValue = "10",
             .placeholder = "SECONDS",
             .minimum = 0},
            {.name = "parts",
             .type = Type::Integer,
             .label = "Parts of the range",
             .help = "In how many parts of the range to seek a real transformation that changes an unstable "
                     "image's answer. 0 tries a grid alone.",
             .defaultValue = "256",
             .minimum = 0,
             .maximum = 1'000'000},
            {.name = "sweep",
             .type = Type::Integer,
             .label = "Ranges in the sweep",
             .help = "Also verifies so many evenly spaced smaller ranges, from none, and draws the curves.",
             .defaultValue = "0",
             .minimum = 0,
             .maximum = 100},
            {.name = "largest",
             .type = Type::Flag,
             .label = "Find each sample's largest proved range",
             .help = "Finds the largest part of the range that is proved for each sample."},
            {.name = "out",
             .type = Type::Path,
             .label = "Write files to",
             .help = "Writes samples.csv and counterexamples.npy into this folder.",
             .placeholder = "DIR"},
            {.name = "boxes",
             .type = Type::Flag,
             .label = "Write the boxes too",
             .help = "Adds lower.npy and upper.npy to --out."}};
}

Parameters formatParameters()
{
    return {{.name = "white",
             .type = Type::Number,
             .label = "Value of white",
             .help = "The feature of a white pixel: 1 for a model that was trained on 0..1.",
             .defaultValue = "255",
             .minimum = 1e-6,
             .maximum = 1e9},
            {.name = "channels-first",
             .type = Type::Flag,
             .label = "Channels first",
             .help = "The features are whole planes of red, green and blue, not pixel after pixel."},
            {.name = "size",
             .type = Type::Size,
             .label = "Rows are images of",
             .help = "Takes each row of a table for an image of this size.",
             .minimum = 1,
             .maximum = limits::modelInputSide},
            {.name = "label-column",
             .label = "Column of labels",
             .help = "Its name, its number from 1, or none.",
             .placeholder = "COLUMN"},
            {.name = "first-label",
             .type = Type::Integer,
             .label = "First label",
             .help = "The label of the model's first class.",
             .defaultValue = "0",
             .minimum = 0,
             .maximum = 1},
            {.name = "feature-offset",
             .type = Type::Integer,
             .label = "Feature offset",
             .help = "Added to a column's number from 0, or to a LIBSVM index, to give the model's feature.",
             .defaultValue = "0",
             .minimum = -1,
             .maximum = 1},
            {.name = "dump-classes",
             .type = Type::Integer,
             .label = "Classes of a dump",
             .help = "How many classes an XGBoost dump has.",
             .defaultValue = "2",
             .minimum = 2,
             .maximum = limits::classes},
            {.name = "base-margin",
             .type = Type::Numbers,
             .label = "Base margin of a dump",
             .help = "The raw score from which an XGBoost dump starts: one, or one for each class. For "
                     "binary:logistic it is ln(p / (1 - p)) of base_score.",
             .placeholder = "A,B,C"},
            {.name = "missing",
             .label = "Missing value",
             .help = "What XGBoost was told to take for missing: a number, nan for none, or absent for the "
                     "features that a LIBSVM file leaves out.",
             .placeholder = "X|nan|absent"},
            {.name = "rounds",
             .type = Type::Choice,
             .label = "Rounds",
             .help = "Of an XGBoost model that was stopped early: up to the best as XGBClassifier, or all as "
                     "Booster.predict.",
             .choices = {"best", "all"}},
            {.name = "force",
             .type = Type::Flag,
             .label = "Go on despite the labels",
             .help = "Keeps a stated class order or form of pixels that the labels speak against, and "
                     "accepts a model that is no better than chance."}};
}

Interval rangeFrom(const std::string &flag, std::span<const double> numbers)
{
    if (numbers.size() == 1)
        return {-std::abs(numbers[0]), std::abs(numbers[0])};
    if (numbers.size() != 2 || numbers[0] > numbers[1])
        throw misuse(fmt::format("--{} is not a range.", flag),
                     "Give FROM,TO with the smaller first, or one number.");
    return {numbers[0], numbers[1]};
}

EnsembleSettings ensembleSettingsFrom(const Arguments &arguments)
{
    using enum EnsembleSettings::Rounds;
    EnsembleSettings settings{{int(arguments.integer("dump-classes")), arguments.numbers("base-margin")}};
    if (arguments.has("rounds"))
        settings.rounds = arguments.text("rounds") == "best" ? Best : All;
    const std::string missing = lowerCase(arguments.text("missing"));
    if (missing.empty() || missing == "nan" || missing == "absent")
        return settings;
    settings.missing = parseNumber(missing).value_or(NAN);
    if (!(std::abs(settings.missing) < 1e38))
        throw misuse(fmt::format("--missing cannot be \"{}\".", missing), "Give a number, nan or absent.");
    return settings;
}

Perturbation perturbationFrom(const Arguments &arguments)
{
    Perturbation perturbation{.light = {-arguments.number("darken"), arguments.number("brighten")},
                              .steps = int(arguments.integer("steps")),
                              .isSampled = arguments.flag("sampled")};
    std::string chosen;
    for (const auto &[flag, change] : {std::pair("rotate", Change::Rotation),
                                       {"scale", Change::Scaling},
                                       {"translate", Change::Translation},
                                       {"epsilon", Change::Epsilon}}) {
        if (!arguments.has(flag))
            continue;
        if (!chosen.empty())
            throw misuse(fmt::format("--{} and --{} cannot be combined.", chosen, flag),
                         "Verify one at a time.");
        chosen = flag;
        const std::vector<double> numbers = arguments.numbers(flag);
        const bool hasTwoRanges = change == Change::Translation && numbers.size() == 4;
        perturbation.change = change;
        perturbation.amount = rangeFrom(flag, std::span(numbers).first(hasTwoRanges ? 2 : numbers.size()));
        if (change == Change::Translation)
            perturbation.down =
                hasTwoRanges ? rangeFrom(flag, std::span(numbers).last(2)) : perturbation.amount;
    }
    const bool hasLight = perturbation.light.width() > 0;
    if (chosen.empty() && !hasLight)
        throw misuse("There is nothing to verify against.",
                     "Give --rotate, --scale, --translate, --darken, --brighten or --epsilon.");
    if (perturbation.change == Change::Epsilon && hasLight)
        throw misuse("--epsilon cannot be combined with lighting.", "Set --darken and --brighten to 0.");
    if (perturbation.change == Change::Scaling && perturbation.amount.low <= -100)
        throw misuse("An image cannot shrink by 100% or more.", "Give --scale as FROM,TO, such as -50,200.");
    perturbation.isSampled =
        perturbation.isSampled && !chosen.empty() && perturbation.change != Change::Epsilon;
    return perturbation;
}

} // namespace

Parameters stabilityParameters()
{
    Parameters all;
    for (const auto &[group, parameters] : {std::pair("Inputs", inputParameters()),
                                            {"Region", regionParameters()},
                                            {"Search", searchParameters()},
                                            {"Formats", formatParameters()}}) {
        for (const Parameter &parameter : parameters)
            all.emplace_back(parameter).group = group;
    }
    return all;
}

Settings settingsFrom(const Arguments &checked)
{
    // Not within the braces: GCC 15 destroys nested members twice if a later one throws.
    const Perturbation perturbation = perturbationFrom(checked);
    const EnsembleSettings ensemble = ensembleSettingsFrom(checked);
    Settings settings{
        .model = checked.text("model"),
        .ensemble = ensemble,
        .samples = {.path = checked.text("data"),
                    .columns = {checked.text("label-column"), int(checked.integer("feature-offset")),
                                lowerCase(checked.text("missing")) == "absent"},
                    .canvas = {.channelsFirst = checked.flag("channels-first"),
                               .white = checked.number("white")},
                    .firstLabel = int(checked.integer("first-label")),
                    .keys = checked.texts("sample"),
                    .limit = checked.has("limit") ? checked.integer("limit") : 0},
        .states = {checked.has("white"), checked.has("missing"), checked.has("feature-offset"),
                   checked.has("dump-classes")},
        .forces = checked.flag("force"),
        .perturbation = perturbation,
        .timeLimit = checked.number("time-limit"),
        .mostParts = int(checked.integer("parts")),
        .sweep = int(checked.integer("sweep")),
        .findsLargest = checked.flag("largest"),
        .out = checked.text("out"),
        .writesBoxes = checked.flag("boxes")};
    if (const std::vector<double> size = checked.numbers("size"); !size.empty()) {
        settings.samples.canvas.width = int(size.front());
        settings.samples.canvas.height = int(size.back());
    }
    if (checked.has("classes"))
        settings.samples.classNames = readClassNames(checked.text("classes"));
    if (settings.writesBoxes && settings.out.empty())
        throw misuse("--boxes has nowhere to write.", "Give a folder with --out.");
    if ((settings.sweep > 0 || settings.findsLargest) &&
        !(settings.perturbation.amount.holds(0) && settings.perturbation.down.holds(0)))
        throw misuse("--sweep and --largest shrink the range towards 0, which it does not hold.",
                     "Give a range that includes 0.");
    return settings;
}

} // namespace latentlens::stability
