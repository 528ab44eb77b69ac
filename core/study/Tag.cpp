#include "core/analyses/Analysis.h"
#include "core/base/Error.h"
#include "core/base/Json.h"
#include "core/study/OpenedProject.h"
#include "core/study/SampleFlags.h"

namespace latentlens {
namespace flags::tag {

const Option<std::string> name{{.name = "name",
                                .label = "Name",
                                .help = "The tag to add. Without it, the tags are only listed.",
                                .placeholder = "NAME"}};
const Option<bool> remove{
    Parameter{"remove", Parameter::Type::Flag, "Remove", "Takes the name off the samples."}};
const Option<bool> selection{Parameter{"selection", Parameter::Type::Flag, "Saved selection",
                                       "The name is a saved selection's, not a tag's."}};

} // namespace flags::tag

namespace {

void change(const Arguments &arguments, const OpenedProject &opened)
{
    if (!arguments.has(flags::tag::name) || !arguments.has(flags::samples::sample))
        throw Error(Error::Kind::Usage, {}, "Tagging needs a name and at least one sample.",
                    "Give --name and --sample.");
    const MarkName mark{arguments[flags::tag::selection] ? MarkName::Kind::Selection : MarkName::Kind::Tag,
                        arguments[flags::tag::name]};
    const SampleIds ids =
        opened.study.idsOf(opened.find(arguments[flags::samples::set], arguments[flags::samples::sample]));
    const bool removes = arguments[flags::tag::remove];
    opened.project->changeMark(mark, removes ? SampleIds() : ids, removes ? ids : SampleIds());
}

class Tag : public Analysis
{
public:
    std::string name() const override { return "tag"; }
    std::string summary() const override { return "List, add or remove tags and saved selections."; }

protected:
    Parameters ownParameters() const override
    {
        return {OpenedProject::parameter(), flags::tag::name,   flags::samples::set,
                flags::samples::sample,     flags::tag::remove, flags::tag::selection};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const OpenedProject opened(arguments, context);
        if (arguments.has(flags::tag::name) || arguments.has(flags::samples::sample) ||
            arguments[flags::tag::remove])
            change(arguments, opened);
        Table table{
            "Tags and saved selections",
            {{"Kind"}, {"Name"}, {"Samples", ValueFormat::Count}, {"Changed or gone", ValueFormat::Count}}};
        Json json{{"tags", Json::object()}, {"selections", Json::object()}};
        for (const auto &[mark, ids] : opened.project->marks()) {
            const bool isTag = mark.kind == MarkName::Kind::Tag;
            const std::vector present = opened.study.find(ids);
            std::size_t stored = 0;
            for (const auto &[set, samples] : ids)
                stored += samples.keys.size();
            table.rows.push_back({isTag ? "tag" : "selection", mark.name, double(present.size()),
                                  double(stored - present.size())});
            Json &entry = json[isTag ? "tags" : "selections"][mark.name] = Json::object();
            for (const auto &[set, samples] : opened.study.idsOf(present))
                entry[set] = samples.keys;
        }
        return {{}, {table}, jsonText(json)};
    }
};

} // namespace

std::unique_ptr<Analysis> createTag()
{
    return std::make_unique<Tag>();
}

} // namespace latentlens
