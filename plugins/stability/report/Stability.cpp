#include "core/analyses/Plugins.h"
#include "core/base/Hash.h"
#include "core/base/Installation.h"
#include "core/base/Text.h"
#include "plugins/stability/report/Report.h"

#include <fmt/format.h>

namespace latentlens::stability {
namespace {

/// What shows only once all samples are through.
std::vector<Finding> lateFindings(const Examination &examination)
{
    std::vector<Finding> findings;
    if (const std::vector<SkippedSample> &skipped = examination.skipped(); !skipped.empty())
        findings.push_back(
            {Finding::Severity::Warning, "skipped",
             fmt::format("The shares leave out {}, such as {}: {}", counted(std::ssize(skipped), "sample"),
                         skipped.front().path, skipped.front().reason)});
    return findings;
}

class Stability : public Analysis
{
public:
    std::string name() const override { return "stability"; }
    std::string title() const override { return "Tree stability"; }
    std::string summary() const override
    {
        return "Prove that a tree ensemble keeps its answers when images turn, scale, move or change in "
               "light.";
    }
    bool keepsResult() const override { return true; }

    Arguments example() const override
    {
        const std::filesystem::path folder = resourceFolder() / "examples/stability";
        return {{"model", (folder / "fashion-lightgbm.txt").string()},
                {"data", (resourceFolder() / "sample/test-images-idx3-ubyte.gz").string()},
                {"classes", (folder / "classes.txt").string()},
                {"limit", "500"},
                {"rotate", "5"},
                {"darken", "2"},
                {"brighten", "3"},
                {"sweep", "5"}};
    }

protected:
    Parameters ownParameters() const override { return stabilityParameters(); }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const Stopwatch clock;
        context.step("Reading", 0, 0);
        Examination examination(settingsFrom(withOneRegion(arguments)), context);
        const Settings &settings = examination.settings();
        if (!settings.out.empty())
            prepareFolder(settings);
        std::vector<Finding> findings;
        const auto note = [&](std::span<const Finding> more) {
            for (const Finding &finding : more)
                context.note(findings.emplace_back(finding));
        };
        note(examination.samples().findings());

        examination.run(context,
                        [&](std::span<const Record> soFar) { context.show(figuresOf(examination, soFar)); });
        note(lateFindings(examination));
        if (!settings.out.empty())
            writeFiles(examination, context);
        Result result = figuresOf(examination, examination.records());
        addCounterexamples(examination, result);
        result.json = jsonOf(examination, findings, clock.seconds());
        result.inputHashes = {{"model", hashFile(settings.model, context)},
                              {"data", examination.samples().contentHash(context)}};
        return result;
    }

private:
    /// The user's region takes the place of the example's.
    Arguments withOneRegion(Arguments arguments) const
    {
        const auto dropExample = [&](const std::string &name) {
            if (arguments.flag("example") && arguments.text(name) == example().text(name))
                arguments.remove(name);
        };
        if (arguments.has("scale") || arguments.has("translate") || arguments.has("epsilon"))
            dropExample("rotate");
        if (arguments.has("epsilon")) {
            dropExample("darken");
            dropExample("brighten");
        }
        return arguments;
    }
};

} // namespace
} // namespace latentlens::stability

LATENTLENS_PLUGIN(latentlens::stability::Stability)
