#include "core/analyses/InputArguments.h"
#include "core/analyses/Plugins.h"
#include "core/base/Files.h"
#include "core/base/Installation.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "plugins/steering/BetterSetUp.h"
#include "plugins/steering/Report.h"
#include "plugins/steering/SteeringParameters.h"

#include <fmt/format.h>

namespace latentlens::steering {
namespace {

namespace fs = std::filesystem;
using enum Finding::Severity;

constexpr std::int64_t usualFrames = 100;

/// Nothing for auto.
std::optional<double> thresholdOf(const Arguments &arguments)
{
    const std::string text = arguments.text("threshold");
    if (text == "auto")
        return std::nullopt;
    const std::optional<double> number = parseNumber(text);
    if (!number || !(*number >= 0 && *number < 1))
        throw Error(Error::Kind::Usage, {}, fmt::format("--threshold cannot be \"{}\".", text),
                    "Give auto, or a number from 0 to below 1, with a decimal point.");
    return number;
}

std::vector<Group> groupsOf(const Arguments &arguments)
{
    Group among;
    for (int kind = 0; kind < kindCount; ++kind) {
        if (std::ranges::contains(arguments.choices("transformations"), kindNames()[kind]))
            among.members |= std::uint8_t(1 << kind);
    }
    std::vector<Group> groups;
    for (int size = 1; size <= kindCount; ++size) {
        if (std::ranges::contains(arguments.choices("sizes"), std::to_string(size)))
            groups.append_range(groupsOfSize(size, among));
    }
    if (groups.empty())
        throw Error(Error::Kind::Usage, {},
                    fmt::format("No group of those sizes can be made of {}.",
                                counted(among.size(), "transformation")),
                    "Give smaller --sizes, or more --transformations.");
    return groups;
}

/// The prefix is that of the flags: none for the log, and "model-" for the model.
Angles anglesOf(const Arguments &arguments, const std::string &prefix, Angles angles)
{
    if (arguments.has(prefix + "unit"))
        angles.unit =
            AngleUnit(std::ranges::find(unitNames(), arguments.text(prefix + "unit")) - unitNames().begin());
    if (arguments.has(prefix + "positive"))
        angles.leftIsPositive = arguments.text(prefix + "positive") == "left";
    return angles;
}

/// What train has stored in the model, as the flags unit and positive.
Arguments statedAngles(const OpenedModel &model)
{
    const Json metadata = Json::parse(model.model->info().metadata, nullptr, false);
    Arguments stated;
    for (const std::string &unit : unitNames()) {
        for (const char *side : {"left", "right"}) {
            if (metadata.contains("angles") && metadata["angles"] == Json{{"positive", side}, {"unit", unit}})
                stated = {{"unit", unit}, {"positive", side}};
        }
    }
    return stated;
}

ModelOptions modelOptionsOf(const Arguments &arguments)
{
    return {arguments.text("output"),
            arguments.has("output-index") ? std::optional(int(arguments.integer("output-index")))
                                          : std::nullopt,
            arguments.text("neurons") == "positions", arguments.flag("swap-red-blue")};
}

class Run
{
public:
    Run(const Arguments &arguments, Context &context)
        : m_arguments(arguments)
        , m_context(context)
        , m_threshold(thresholdOf(arguments))
    {
    }

    Result compute()
    {
        const Stopwatch total;
        readDesign();
        const OpenedModel model =
            openModel(m_arguments.text("model"), parseDevice(m_arguments.text("device")), m_context);
        // A file that cannot be written is refused before the work.
        if (m_arguments.has("rows"))
            const AtomicFile probe(m_arguments.text("rows"));
        const Angles ofModel = settleAngles(model);
        const SteeringModel pilot = prepare(model);
        refuseBetterSetUp(m_report.design, pilot,
                          {m_report.angles, ofModel, !insistsOn({"model-unit", "model-positive"}),
                           !insistsOn({"preset", "scale", "mean", "std", "colour"}), model.preprocessing},
                          m_context);

        const Stopwatch running;
        m_report.seen = runExperiment(m_report.design, pilot, m_context);
        const double runningSeconds = running.seconds();
        refuseUnjudged(m_report.seen.unreadable);
        evaluate();
        Result result{.scalars = scalarsOf(m_report),
                      .tables = tablesOf(m_report),
                      .plots = plotsOf(m_report),
                      .imageSets = picturesOf(m_report, m_context),
                      .ruleFailed = m_report.failures() > 0};
        if (m_arguments.has("project"))
            result.inputHashes = {{"model", model.hash},
                                  {"data", m_report.design.log.contentHash(m_context)}};
        if (m_arguments.has("rows"))
            writeRows(m_report, m_arguments.text("rows"), m_context);
        result.json = jsonOf(m_report, {{"frames", runningSeconds}, {"total", total.seconds()}});
        return result;
    }

private:
    bool insistsOn(std::initializer_list<const char *> flags) const
    {
        return m_arguments.flag("force") &&
               std::ranges::any_of(flags, [&](const char *flag) { return m_arguments.has(flag); });
    }

    /// A frame that was never judged must not pass the limit.
    void refuseUnjudged(std::span<const SkippedSample> frames) const
    {
        if (!frames.empty() && m_arguments.has("limit") && !m_arguments.flag("force"))
            throw Error(Error::Kind::Input, m_report.design.log.images->info().path,
                        fmt::format("--limit cannot judge {}, such as {}: {}",
                                    counted(std::ssize(frames), "frame"), frames.front().path,
                                    frames.front().reason),
                        "Mend or remove those rows, or add --force to judge the rest.");
    }

    void note(const Finding &finding)
    {
        m_report.findings.push_back(finding);
        m_context.note(finding);
    }

    void noteAll(std::span<const Finding> findings)
    {
        for (Finding finding : findings) {
            if (finding.code == "no-normalisation")
                finding.message =
                    "The model does not say how its input is prepared, so it gets whole frames with "
                    "pixels in 0..1. If it was trained otherwise, give its preprocessing.";
            // The rest concern class scores.
            if (finding.code != "logits-behind-softmax" && finding.code != "output-is-probabilities")
                note(finding);
        }
    }

    void readDesign()
    {
        Design &design = m_report.design;
        design.groups = groupsOf(m_arguments);
        design.draws = int(m_arguments.integer("draws"));
        design.seed = m_arguments.integer("seed");
        design.changes = {m_arguments.flag("proportional-shifts"), m_arguments.flag("resize-canvas")};
        design.thresholds = sweptThresholds(m_threshold.value_or(paperThreshold));
        design.log = openRegressionSet(m_arguments.text("data"), m_context);
        noteAll(design.log.images->info().findings);
        refuseUnjudged(design.log.images->info().skipped);
        design.stride = m_arguments.integer("stride");
        if (design.stride == 0)
            design.stride = (design.log.images->size() - 1) / usualFrames + 1;
    }

    /// Returns the model's.
    Angles settleAngles(const OpenedModel &model)
    {
        Design &design = m_report.design;
        const Angles &angles = m_report.angles =
            anglesOf(m_arguments, "",
                     {design.log.likelyUnit, m_arguments.number("full-lock"), design.log.leftIsPositive});
        // On a log like the one that it was trained on, a correction of the log corrects the model too.
        const Angles guessed = {design.log.likelyUnit, angles.fullLock, design.log.leftIsPositive};
        const Angles stated = anglesOf(statedAngles(model), "", guessed);
        const Angles ofModel = anglesOf(m_arguments, "model-", stated == guessed ? angles : stated);
        design.outputFactor = ofModel.degreesToTheRight() / angles.degreesToTheRight();
        if (!m_arguments.has("unit") || stated != guessed)
            note({Note, "angle-unit",
                  fmt::format("The angles of this {} are read as {}; and the model's output as {}. --unit, "
                              "--positive and their "
                              "--model- forms change that.",
                              design.log.images->info().format, angles.describe(), ofModel.describe())});
        return ofModel;
    }

    SteeringModel prepare(const OpenedModel &model)
    {
        std::vector<Finding> findings = model.findings;
        m_report.design.preprocessing =
            settlePreprocessing(inputSettings(m_arguments), model, *m_report.design.log.images, findings);
        noteAll(findings);
        SteeringModel pilot(model, m_report.design.preprocessing, modelOptionsOf(m_arguments));
        noteAll(pilot.runnerInfo().findings);
        m_report.layers = pilot.layers();
        return pilot;
    }

    void evaluate()
    {
        const Design &design = m_report.design;
        m_report.steps = sweep(design, m_report.seen);
        const double suggested = m_report.suggestedThreshold();
        const double threshold = m_threshold.value_or(std::isnan(suggested) ? paperThreshold : suggested);
        m_report.tests = {std::ranges::find(design.thresholds, threshold) - design.thresholds.begin(),
                          m_arguments.number("alpha"), int(m_arguments.integer("resamples")),
                          m_arguments.has("limit") ? std::optional(m_arguments.number("limit"))
                                                   : std::nullopt};
        m_report.comparisons = compareGroups(design, m_report.seen, m_report.tests, m_context);
        if (const std::vector<SkippedSample> &unreadable = m_report.seen.unreadable; !unreadable.empty())
            note({Warning, "unreadable-frames",
                  fmt::format("Left out {}, such as {}: {}", counted(std::ssize(unreadable), "frame"),
                              fs::path(unreadable.front().path).filename().string(),
                              unreadable.front().reason)});
        noteWeakModel();
        noteSaturation();
    }

    void noteWeakModel()
    {
        double straight = 0;
        for (const Frame &frame : m_report.seen.frames)
            straight += std::abs(frame.angle) / double(m_report.seen.frames.size());
        if (m_report.untouchedDeviation() > straight)
            note({Warning, "weak-model",
                  fmt::format(
                      "On the untouched frames the model is off by {:.3g} on average, and always steering "
                      "straight by {:.3g}. Check its crop, its size and the rest of its preprocessing.",
                      m_report.untouchedDeviation(), straight)});
    }

    void noteSaturation()
    {
        const SweepStep &step = m_report.chosenStep();
        if (!isSaturated(step))
            return;
        const double suggested = m_report.suggestedThreshold();
        note({Warning, "saturated",
              fmt::format(
                  "At a threshold of {}, the untouched frames cover {} of {} neurons, and {:.1f}% of the "
                  "changed frames wake another: too few to rank the changes. Try {}a larger --stride, or "
                  "--neurons positions.",
                  step.threshold, grouped(step.covered), grouped(m_report.seen.baseline.total()),
                  100 * step.wakingShare,
                  std::isnan(suggested) || suggested == step.threshold
                      ? ""
                      : fmt::format("--threshold {}, ", suggested))});
    }

    const Arguments &m_arguments;
    Context &m_context;
    std::optional<double> m_threshold;
    Report m_report;
};

class Steering : public Analysis
{
public:
    std::string name() const override { return "steering"; }
    std::string title() const override { return "Steering"; }
    std::string summary() const override
    {
        return "Ranks image changes by the new neurons that they wake, and by how much worse a model steers.";
    }

    Arguments example() const override
    {
        const fs::path folder = resourceFolder() / "examples" / "steering";
        return {{"model", folder / "driver.onnx"}, {"data", folder / "log.csv"}, {"threshold", "auto"}};
    }

    bool keepsResult() const override { return true; }

protected:
    Parameters ownParameters() const override { return steeringParameters(); }
    Result compute(const Arguments &arguments, Context &context) const override
    {
        return Run(arguments, context).compute();
    }
};

} // namespace
} // namespace latentlens::steering

LATENTLENS_PLUGIN(latentlens::steering::Steering)
