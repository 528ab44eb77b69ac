#include "core/analyses/Json.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"

namespace latentlens {
namespace {

void change(const Arguments &arguments, const OpenedProject &opened)
{
    if (!arguments.has("name") || !arguments.has("sample"))
        throw Error(Error::Kind::Usage, {}, "Tagging needs a name and at least one sample.",
                    "Give --name and --sample.");
    const MarkName mark{arguments.flag("selection") ? MarkName::Kind::Selection : MarkName::Kind::Tag,
                        arguments.text("name")};
    const SampleIds ids = opened.study.idsOf(opened.find(arguments.text("set"), arguments.texts("sample")));
    const bool removes = arguments.flag("remove");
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
        using Type = Parameter::Type;
        return {
            OpenedProject::parameter(),
            {.name = "name",
             .label = "Name",
             .help = "The tag to add. Without it, the tags are only listed.",
             .placeholder = "NAME"},
            {.name = "set",
             .label = "Set",
             .help = "The samples' set.",
             .defaultValue = "test",
             .placeholder = "NAME"},
            {.name = "sample",
             .type = Type::Texts,
             .label = "Samples",
             .help = "A relative path or index, as export lists it. May be given several times.",
             .placeholder = "KEY"},
            {"remove", Type::Flag, "Remove", "Takes the name off the samples."},
            {"selection", Type::Flag, "Saved selection", "The name is a saved selection's, not a tag's."}};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const OpenedProject opened(arguments, context);
        if (arguments.has("name") || arguments.has("sample") || arguments.flag("remove"))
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
