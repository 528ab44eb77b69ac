#include "widgets/pages/import/ImportCheck.h"

#include "core/data/Preprocess.h"
#include "core/study/Import.h"
#include "core/study/ImportArguments.h"
#include "core/study/ModelLayers.h"
#include "core/study/PlanReport.h"

#include "core/verbs/Verbs.h"
#include "widgets/state/ImageStore.h"
#include "widgets/state/Strings.h"

namespace latentlens {
namespace {

ImportRequest requestFor(const Arguments &given, Listings &listings, Progress &progress)
{
    const Study study = studyToExtend(given.text("project"), progress);
    ImportRequest request =
        importRequest(withStudy(given.checked(findAnalysis("analyze").parameters()), study), study, progress);
    std::erase_if(listings, [&](const auto &entry) {
        return !std::ranges::contains(request.sets, entry.first, &NamedPath::path);
    });
    request.openSet = [&listings](const std::filesystem::path &path, Progress &listing) {
        return listings.contains(path) ? listings[path] : listings[path] = openDataset(path, listing);
    };
    return request;
}

QList<ImageStrip::Item> modelViewOf(const ImportPlan &plan)
{
    const auto &training = dynamic_cast<const ImageDataset &>(*plan.sets.front().dataset);
    QList<ImageStrip::Item> items;
    const std::int64_t count = std::min<std::int64_t>(modelViewCount, training.size());
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t sample = i * training.size() / count;
        const int label = training.label(sample);
        const bool isMapped = !plan.classes.names.empty();
        const std::string name = label == noClass ? ""
                                 : isMapped       ? plan.classes.names[plan.sets.front().classOf(label)]
                                                  : training.info().labelNames[label];
        try {
            items.append({toQImage(fitImage(training.image(sample), plan.network.preprocessing)), qs(name),
                          qs(training.key(sample))});
        } catch (const Error &error) {
            items.append({{}, qs(name), qs(error.what())});
        }
    }
    return items;
}

ImportCheck::Suggestions layersOf(const ImportPlan &plan, const std::string &output)
{
    ImportCheck::Suggestions suggestions;
    try {
        for (const LayerInfo &layer :
             listLayers(plan.model, {.input = plan.network.preprocessing.shape, .output = output}).layers)
            suggestions.prepend({qs(layer.name), qs(describeShape(layer.shape))});
    } catch (const Error &) {
        return {}; // The plan's own error says why the model does not run.
    }
    return suggestions;
}

} // namespace

ImportCheck checkImport(const Arguments &arguments, Listings &listings, Progress &progress)
{
    ImportCheck check;
    ImportPlan plan;
    try {
        planImport(requestFor(arguments, listings, progress), plan, progress);
    } catch (...) {
        progress.checkpoint();
        check.error = currentError();
        // The user may mend the files rather than the form.
        listings.clear();
    }
    check.findings = plan.findings;
    check.facts = describePlan(plan);
    check.classes = classMapTable(plan);
    check.skipped = skippedTable(plan);
    if (plan.network.preprocessing.shape.width > 0)
        check.modelView = modelViewOf(plan);
    if (plan.model.model) {
        check.layers = layersOf(plan, arguments.text("output"));
        for (const std::string &output : plan.model.model->info().outputs)
            check.outputs.append({qs(output), {}});
    }
    return check;
}

} // namespace latentlens
