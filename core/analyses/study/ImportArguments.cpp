#include "core/analyses/study/ImportArguments.h"

#include "core/analyses/study/InputArguments.h"
#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Installation.h"
#include "core/base/Limits.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/PreprocessingPresets.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

using Type = Parameter::Type;

/// The words for an enum's values, from its first to the given one.
template <typename Enum>
std::vector<std::string> namesUpTo(Enum last, std::string_view (*nameOfValue)(Enum))
{
    std::vector<std::string> names;
    for (int value = 0; value <= int(last); ++value)
        names.emplace_back(nameOfValue(Enum(value)));
    return names;
}

const std::vector<std::string> filterNames = namesUpTo(Preprocessing::Interpolation::Box, nameOf);
const std::vector<std::string> colourNames = namesUpTo(Preprocessing::Colour::Yuv, nameOf);
const std::vector<std::string> orderNames = namesUpTo(ClassOrder::Number, classOrderName);

Parameters inGroup(const std::string &group, Parameters parameters)
{
    for (Parameter &parameter : parameters)
        parameter.group = group;
    return parameters;
}

Parameters sourceParameters()
{
    return inGroup(
        "Model and data",
        {{"model", Type::Path, "Model",
          "A TorchScript, ONNX or weights file. Without one, the sets are ready-made vectors."},
         {"train", Type::Path, "Training set",
          "The set that gives the centroids, or a folder that holds train, val and test."},
         {"test", Type::Path, "Test set", "A set to score, under the name test."},
         {"set", Type::NamedPaths, "Further sets", "A further set to score. May be given several times."},
         {.name = "remove",
          .type = Type::Texts,
          .label = "Sets to remove",
          .help = "Takes a set out of the project. Its files, tags and cached results stay.",
          .placeholder = "NAME"},
         {.name = "layer",
          .label = "Layer",
          .help = "The layer that is the latent space, as inspect names it.",
          .defaultValue = logitsLayer,
          .placeholder = "NAME"},
         {.name = "output",
          .label = "Output",
          .help = "Which of several outputs holds the class scores.",
          .placeholder = "NAME"},
         poolingParameter(),
         {"force", Type::Flag, "Keep my settings",
          "Goes on with the settings that you state, even if the trial run finds better ones or class names "
          "change places."},
         {"reset", Type::Flag, "Forget the stored settings",
          "Takes no layer, output, class order or preprocessing from the project."}});
}

Parameters classParameters()
{
    return inGroup(
        "Classes",
        {{"classes", Type::Path, "Class names",
          "A file with the class names in the order of the model's outputs."},
         {.name = "class-order",
          .type = Type::Choice,
          .label = "Class order",
          .help = "How labels line up with the outputs: sorted as torchvision (text) or timm (natural) does, "
                  "or as "
                  "numbers. auto asks the trial run.",
          .defaultValue = "auto",
          .choices = orderNames},
         {.name = "first-label",
          .type = Type::Integer,
          .label = "First label",
          .help = "The label of the model's first output.",
          .defaultValue = "0",
          .minimum = 0,
          .maximum = 1},
         {"no-predictions", Type::Flag, "Features only",
          "The model's outputs are not these classes: score the latent vectors, without accuracy."}});
}

template <typename Enum>
std::optional<Enum> chosen(const Arguments &arguments, const std::string &name,
                           const std::vector<std::string> &names)
{
    if (!arguments.has(name))
        return std::nullopt;
    return Enum(std::ranges::find(names, arguments.text(name)) - names.begin());
}

Preprocessing::Margins cropMargins(const std::vector<double> &values)
{
    if (values.size() != 4 || std::ranges::any_of(values, [](double value) { return value != int(value); }))
        throw Error(Error::Kind::Usage, {}, "--crop takes four whole numbers.",
                    "Give the pixels to cut from the left, top, right and bottom, such as 0,60,0,25.");
    return {int(values[0]), int(values[1]), int(values[2]), int(values[3])};
}

/// Keeps links, so that the project notices when one is pointed elsewhere. Only ".." needs them resolved.
fs::path absolutePath(const fs::path &path)
{
    fs::path whole;
    for (const fs::path &part : fs::absolute(path)) {
        if (std::error_code ignored; part == "..")
            whole = fs::is_symlink(whole, ignored) ? fs::weakly_canonical(whole).parent_path()
                                                   : whole.parent_path();
        else if (!part.empty() && part != ".")
            whole /= part;
    }
    return whole;
}

std::vector<NamedPath> namedSets(const Arguments &arguments)
{
    std::vector<NamedPath> sets;
    for (const char *name : {trainingSetName, "test"}) {
        if (arguments.has(name))
            sets.push_back({name, absolutePath(arguments.text(name))});
    }
    for (const std::string &value : arguments.texts("set")) {
        const std::string name = value.substr(0, value.find('='));
        if (std::ranges::contains(sets, name, &NamedPath::name))
            throw Error(Error::Kind::Usage, {}, fmt::format("Two sets are named \"{}\".", name),
                        "Rename one.");
        sets.push_back({name, absolutePath(value.substr(name.size() + 1))});
    }
    return sets;
}

/// A folder of splits stands for the split of the set's name. As the training set, it brings the others too.
std::vector<NamedPath> expandSplits(const std::vector<NamedPath> &named, Progress &progress)
{
    std::vector<NamedPath> sets;
    for (const NamedPath &set : named) {
        const std::vector<NamedPath> splits = findSplits(set.path, progress);
        if (!splits.empty() && !std::ranges::contains(splits, set.name, &NamedPath::name))
            throw Error(Error::Kind::Input, set.path,
                        fmt::format("It holds several sets, and none of them is named \"{}\".", set.name),
                        fmt::format("Give the path of one, such as {}.", splits.back().path.string()));
        if (splits.empty())
            sets.push_back(set);
        for (const NamedPath &split : splits) {
            if (split.name == set.name ||
                (set.name == trainingSetName && !std::ranges::contains(named, split.name, &NamedPath::name)))
                sets.push_back(split);
        }
    }
    return sets;
}

std::vector<NamedPath> allSets(const Arguments &arguments, const Study &study, Progress &progress)
{
    std::vector<NamedPath> sets;
    sets.reserve(study.sets.size());
    for (const StudySet &set : study.sets)
        sets.push_back({set.name, set.path});
    for (const std::string &name : arguments.texts("remove")) {
        if (std::erase_if(sets, [&](const NamedPath &set) { return set.name == name; }) == 0)
            throw Error(Error::Kind::Usage, {}, fmt::format("There is no set named \"{}\" to remove.", name),
                        "inspect lists a project's sets.");
    }
    for (const NamedPath &set : expandSplits(namedSets(arguments), progress)) {
        if (const auto known = std::ranges::find(sets, set.name, &NamedPath::name); known != sets.end())
            *known = set;
        else
            sets.push_back(set);
    }
    std::ranges::stable_partition(sets, [](const NamedPath &set) { return set.name == trainingSetName; });
    if (sets.empty() || sets.front().name != trainingSetName)
        throw Error(Error::Kind::Usage, {}, "There is no training set, and the class centroids come from it.",
                    "Give it with --train.");
    for (const StudySet &set : study.sets) {
        if (std::error_code ignored; std::ranges::contains(sets, set.path, &NamedPath::path) &&
                                     !fs::exists(storageOfSet(set.path), ignored))
            throw Error(
                Error::Kind::Input, set.path,
                fmt::format("The project's set \"{}\" is no longer here.", set.name),
                fmt::format("Give its new place with --set {0}=PATH, or take it out with --remove {0}.",
                            set.name));
    }
    return sets;
}

bool isRemembered(const Parameter &parameter)
{
    return parameter.type != Type::Path && !parameter.repeats() && parameter.name != "reset";
}

bool hasStudysContent(const fs::path &model, const Study &study)
{
    try {
        return hashModel(model) == study.modelHash;
    } catch (const Error &) {
        return false; // Opening it will say why.
    }
}

/// The same model in any place, or whatever lies in its place now, as after retraining.
bool isStudysModel(const Arguments &arguments, const Study &study)
{
    if (!arguments.has("model"))
        return true;
    const fs::path model = absolutePath(arguments.text("model"));
    std::error_code ignored;
    return !study.model.empty() && (model == study.model || fs::equivalent(model, study.model, ignored) ||
                                    hasStudysContent(model, study));
}

/// What the user forced stays so until the model or a setting changes.
bool isStillForced(const Arguments &arguments, const ImportRequest &request, const Study &study)
{
    const auto isAsStored = [&](const Parameter &parameter) {
        return !isRemembered(parameter) || parameter.name == "force" ||
               (arguments.has(parameter.name) ? arguments.text(parameter.name) : "") ==
                   study.setting(parameter.name);
    };
    return study.setting("force") == "true" && std::ranges::all_of(importParameters(), isAsStored) &&
           (request.classNames.empty() || request.classNames == study.classNames) &&
           hasStudysContent(request.model, study);
}

void refuseModelSettings(const Arguments &arguments)
{
    for (const Parameter &parameter : importParameters()) {
        const bool needsModel = parameter.group == "Preprocessing" || parameter.name == "layer" ||
                                parameter.name == "output" || parameter.name == "pooling" ||
                                parameter.name == "no-predictions";
        if (needsModel && arguments.has(parameter.name))
            throw Error(
                Error::Kind::Usage, {},
                fmt::format("--{} is a setting of the model, and no model was given.", parameter.name),
                "Add --model, or leave it out for ready-made vectors.");
    }
}

} // namespace

Parameter poolingParameter()
{
    return {.name = "pooling",
            .type = Type::Choice,
            .label = "Pooling",
            .help = "For weights alone, which do not say: the pooling that the network was trained with.",
            .choices = {"average", "max"}};
}

Parameters preprocessingParameters()
{
    std::vector<std::string> presets;
    for (const PreprocessingPreset &preset : preprocessingPresets())
        presets.push_back(preset.name);
    constexpr double side = limits::modelInputSide;
    return inGroup(
        "Preprocessing",
        {{.name = "preset",
          .type = Type::Choice,
          .label = "Preset",
          .help = "Replaces the model's own preprocessing. The other settings change single steps.",
          .choices = presets},
         {.name = "mean",
          .type = Type::Numbers,
          .label = "Mean",
          .help = "Subtracted from pixels in 0..1: one value, or one for each channel.",
          .placeholder = "A,B,C"},
         {.name = "std",
          .type = Type::Numbers,
          .label = "Deviation",
          .help = "Divides the pixels after that: one value, or one for each channel.",
          .placeholder = "A,B,C"},
         {.name = "scale",
          .type = Type::Number,
          .label = "Scale",
          .help = "Multiplies the pixels before the mean is subtracted, such as 255.",
          .minimum = 0.001,
          .maximum = 65535},
         {.name = "size",
          .type = Type::Size,
          .label = "Size",
          .help = "The model's input size.",
          .minimum = 1,
          .maximum = side},
         {.name = "resize",
          .type = Type::Integer,
          .label = "Shorter side",
          .help = "Scales the shorter side to this and cuts the size from the centre. 0 stretches the image.",
          .minimum = 0,
          .maximum = side},
         {.name = "interpolation",
          .type = Type::Choice,
          .label = "Filter",
          .help = "The resizing filter, as in Pillow.",
          .choices = filterNames},
         {.name = "crop",
          .type = Type::Numbers,
          .label = "Margins",
          .help = "Pixels to cut from the edges before resizing.",
          .placeholder = "LEFT,TOP,RIGHT,BOTTOM",
          .minimum = 0,
          .maximum = 1e6},
         {.name = "channels",
          .type = Type::Choice,
          .label = "Channels",
          .help = "Whether the model takes grey or colour images.",
          .choices = {"1", "3"}},
         {.name = "colour",
          .type = Type::Choice,
          .label = "Colour",
          .help = "The channel order or colour space.",
          .choices = colourNames},
         {"exif", Type::Flag, "Apply EXIF rotation",
          "Turns photographs as their EXIF data says. torchvision does not."}});
}

InputSettings inputSettings(const Arguments &arguments)
{
    InputSettings settings{.interpolation =
                               chosen<Preprocessing::Interpolation>(arguments, "interpolation", filterNames),
                           .colour = chosen<Preprocessing::Colour>(arguments, "colour", colourNames),
                           .applyExif = arguments.flag("exif")};
    if (arguments.has("preset"))
        settings.preset =
            std::ranges::find(preprocessingPresets(), arguments.text("preset"), &PreprocessingPreset::name)
                ->preprocessing;
    if (const std::vector sides = arguments.numbers("size"); !sides.empty())
        settings.size = ImageShape{0, int(sides.back()), int(sides.front())};
    if (arguments.has("channels"))
        settings.channels = int(arguments.integer("channels"));
    if (arguments.has("resize"))
        settings.shorterSide = int(arguments.integer("resize"));
    if (arguments.has("crop"))
        settings.crop = cropMargins(arguments.numbers("crop"));
    if (arguments.has("scale"))
        settings.scale = arguments.number("scale");
    if (arguments.has("mean"))
        settings.mean = arguments.numbers("mean");
    if (arguments.has("std"))
        settings.deviation = arguments.numbers("std");
    return settings;
}

Parameters importParameters()
{
    Parameters all = sourceParameters();
    all.append_range(classParameters());
    all.append_range(preprocessingParameters());
    return all;
}

bool asksForImport(const Arguments &arguments)
{
    return std::ranges::any_of(importParameters(),
                               [&](const Parameter &parameter) { return arguments.has(parameter.name); });
}

Arguments withStudy(Arguments arguments, const Study &study)
{
    if (arguments.flag("reset") || !isStudysModel(arguments, study))
        return arguments;
    const bool newPreset = arguments.has("preset");
    for (const Parameter &parameter : importParameters()) {
        const bool replaced = arguments.has(parameter.name) || parameter.name == "force" ||
                              (newPreset && parameter.group == "Preprocessing");
        if (!replaced && study.settings.contains(parameter.name))
            arguments.set(parameter.name, study.settings.at(parameter.name));
    }
    return arguments;
}

ImportRequest importRequest(const Arguments &arguments, const Study &study, Progress &progress)
{
    ImportRequest request{
        .model = arguments.has("model") ? absolutePath(arguments.text("model")) : study.model,
        .modelHash = arguments.has("model") ? "" : study.modelHash,
        .device = parseDevice(arguments.text("device")),
        .layer = arguments.text("layer"),
        .output = arguments.text("output"),
        .pooling = arguments.text("pooling"),
        .input = inputSettings(arguments),
        .sets = allSets(arguments, study, progress),
        .classFile = arguments.text("classes"),
        .classOrder = chosen<ClassOrder>(arguments, "class-order", orderNames).value_or(ClassOrder::Auto),
        .firstLabel = int(arguments.integer("first-label")),
        .usePredictions = !arguments.flag("no-predictions"),
        .mayMoveClassNames = arguments.flag("force")};
    if (request.model.empty())
        refuseModelSettings(arguments);
    if (arguments.has("classes")) {
        request.classNames = readClassNames(request.classFile);
    } else if (study.classNamesFromUser && isStudysModel(arguments, study)) {
        request.classNames = study.classNames;
        request.classFile = study.classFile;
    }
    // A project without a hash of the configuration does not say whether there was one.
    if (!arguments.flag("reset") && !study.model.empty() &&
        (study.configHash ? study.setting("configured") == "true"
                          : !std::ranges::contains(study.findings, "no-normalisation", &Finding::code)))
        request.knownConfig = {study.modelHash, study.preprocessing, study.classNames};
    request.statesClassOrder =
        !request.classNames.empty() || arguments.has("class-order") || arguments.has("first-label");
    request.force = arguments.flag("force") || isStillForced(arguments, request, study);
    return request;
}

std::map<std::string, std::string> importSettings(const Arguments &arguments)
{
    std::map<std::string, std::string> settings;
    for (const Parameter &parameter : importParameters()) {
        if (arguments.has(parameter.name) && isRemembered(parameter))
            settings[parameter.name] = arguments.text(parameter.name);
    }
    return settings;
}

Arguments sampleArguments()
{
    const fs::path sample = resourceFolder() / "sample";
    return {{"model", sample / "lenet5.pt"},
            {"train", sample / "train-images-idx3-ubyte.gz"},
            {"test", sample / "test-images-idx3-ubyte.gz"},
            {"project", userDataFolder() / "projects" / "Fashion-MNIST sample"}};
}

} // namespace latentlens
