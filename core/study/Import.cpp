#include "core/study/Import.h"

#include "core/base/Error.h"
#include "core/base/Hash.h"
#include "core/base/Timing.h"
#include "core/data/common/VectorSet.h"
#include "core/data/readers/CasePack.h"
#include "core/store/Campaigns.h"
#include "core/store/MutantStore.h"
#include "core/store/Relabels.h"
#include "core/store/Renames.h"
#include "core/store/RunKey.h"
#include "core/store/TableFiles.h"
#include "core/study/ClusterExtraction.h"
#include "core/study/Features.h"
#include "core/study/Provisional.h"
#include "core/study/ScoreSettings.h"
#include "core/study/TableCache.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace latentlens {
namespace {

/// Of the first name that both lists have, for different outputs.
std::optional<std::string> describeMove(const std::vector<std::string> &before,
                                        const std::vector<std::string> &after)
{
    std::map<std::string_view, std::size_t> outputs;
    for (std::size_t output = 0; output < after.size(); ++output)
        outputs.emplace(after[output], output);
    for (std::size_t output = 0; output < before.size(); ++output) {
        if (const auto found = outputs.find(before[output]);
            found != outputs.end() && found->second != output)
            return fmt::format("It makes \"{}\" output {}, and the project has it as output {}.",
                               before[output], found->second, output);
    }
    return std::nullopt;
}

class Importer
{
public:
    Importer(Project &project, const Study &before, const ImportRequest &request, const ImportPlan &plan,
             Context &context)
        : m_project(project)
        , m_request(request)
        , m_plan(plan)
        , m_context(context)
        , m_before(before)
        , m_relabels(before.relabels)
    {
    }

    Import run(const ImportOptions &options)
    {
        const std::shared_ptr held = m_project.holdRuns();
        m_showsPreviews = options.answersEarly;
        describeStudy(options.settings);
        describeSets();
        refuseMovedNames(m_sets.front(), m_runs.front());
        // A study in another latent space stays whole until its replacement is.
        const bool extends = m_before.sets.empty() || sharesSpace(m_before, m_sets.front());
        for (std::size_t index = 0; index < m_sets.size() && extends; ++index)
            keepCampaignRun(m_sets[index], m_runs[index]);
        const Stopwatch clock;
        if (options.cluster && m_plan.known)
            runOnCluster(*options.cluster);
        else if (options.answersEarly && !m_project.findRun(m_runs.front().key))
            answerEarly();
        for (std::size_t index = 0; index < m_sets.size(); ++index) {
            finishSet(index);
            m_study.tables.push_back(m_tables[index]);
            m_study.sets.push_back(m_sets[index]);
            if (const bool isLast = index + 1 == m_sets.size(); isLast || extends) {
                for (std::size_t changed = extends ? index : 0; changed <= index; ++changed)
                    carryUsersWork(changed);
                commit(isLast);
            }
        }
        warnOfFormerMutants();
        if (m_plan.known)
            removeParts(m_project, networkRecord(m_request, m_plan));
        const double seconds = m_hasExtracted ? clock.seconds() : 0;
        m_study.relabels = m_relabels;
        applyRelabels(m_study);
        return {m_study, seconds, m_imagesRun + (m_plan.trial ? m_plan.trial->ranCount() : 0)};
    }

private:
    void describeStudy(const std::map<std::string, std::string> &settings)
    {
        m_study.classNames = m_plan.classes.names;
        m_study.classNamesFromUser = !m_request.classNames.empty();
        if (!m_request.classFile.empty())
            m_study.classFile = std::filesystem::absolute(m_request.classFile);
        m_study.settings = settings;
        if (m_request.force)
            m_study.settings["force"] = "true";
        storeScoreArguments(storedScoreArguments(m_before), m_study.settings);
        m_study.findings = m_plan.findings;
        const auto widthOf = [](const MappedSet &set) {
            return int(data::featuresOfSet(*set.dataset).cols());
        };
        // Ready-made features serve only if every set has them.
        if (const auto [least, most] = std::ranges::minmax(m_plan.sets | std::views::transform(widthOf));
            least > 0 && least == most)
            m_study.featureDimensions = least;
        if (!m_plan.model.model)
            return;
        if (m_plan.model.preprocessing)
            m_study.settings["configured"] = "true";
        if (const std::string &pooling = m_plan.model.model->info().pooling; pooling == "max")
            m_study.settings["pooling"] = pooling;
        m_study.model = m_request.model;
        m_study.modelHash = m_plan.model.hash;
        m_study.configHash = m_plan.model.configHash;
        m_study.modelFormat = m_plan.model.model->info().format;
        m_study.device = m_plan.network.runner->info().device;
        m_study.layer = m_request.layer;
        const RunnerInfo &runner = m_plan.network.runner->info();
        m_study.featureDimensions = runner.hasFeatures ? runner.layerDimensions.back() : 0;
        m_study.output = m_request.output;
        m_study.preprocessing = m_plan.network.preprocessing;
    }

    void describeSets()
    {
        for (const MappedSet &set : m_plan.sets) {
            const std::string hash = set.dataset->contentHash(m_context);
            m_runs.push_back(describeExtraction(set, hash));
            m_sets.push_back({set.name, m_request.sets[m_sets.size()].path, set.dataset->info().format, hash,
                              m_runs.back().key});
            m_sets.back().reading = set.source.reading;
            m_sets.back().reading.isSettled = false;
            const auto *vectors = dynamic_cast<const VectorDataset *>(set.dataset.get());
            m_sets.back().hasThumbnails = vectors && vectors->images();
            warnOfChange(m_sets.back());
        }
        m_tables.resize(m_sets.size());
    }

    void warnOfChange(const StudySet &set)
    {
        const auto old = std::ranges::find(m_before.sets, set.name, &StudySet::name);
        if (old != m_before.sets.end() && old->path == set.path && old->reading == set.reading &&
            old->contentHash != set.contentHash)
            m_context.note(m_study.findings.emplace_back(
                Finding::Severity::Warning, "set-changed",
                fmt::format(
                    "{}: {} has changed since it was last analysed. The figures are for what it holds now.",
                    set.name, set.path.string())));
    }

    /// A name that goes to another output either takes its images along, which changes what is right, or
    /// leaves them, which changes what rules and stored cases mean by it.
    void refuseMovedNames(const StudySet &training, const Run &run) const
    {
        if (m_before.sets.empty() || m_before.classNames == m_study.classNames)
            return;
        const std::optional<Run> earlier = m_project.findRun(m_before.sets.front().tableKey);
        const bool sameModel = !m_study.model.empty() && m_study.modelHash == m_before.modelHash &&
                               m_study.output == m_before.output;
        const bool labelsStay =
            earlier && (sameModel || training.contentHash == m_before.sets.front().contentHash) &&
            Json::parse(earlier->record)["class_map"] == Json::parse(run.record)["class_map"];
        const std::filesystem::path &file =
            m_request.classFile.empty() ? m_request.model : m_request.classFile;
        for (const Campaign &campaign : listCampaigns(m_project)) {
            if (const auto move = describeMove(campaign.classNames, m_study.classNames); move && labelsStay)
                throw Error(Error::Kind::Input, file,
                            *move + " The corner cases are stored under the earlier names.",
                            "Keep the earlier order, or analyse into a new project.");
        }
        const bool isNewList = sameModel && m_study.classNamesFromUser && m_request.usePredictions;
        if (const auto move = describeMove(m_before.classNames, m_study.classNames);
            move && (labelsStay || isNewList) && !m_request.mayMoveClassNames)
            throw Error(Error::Kind::Input, file, *move + " That changes what the stored labels mean.",
                        "Keep the earlier order, or add --force if this one is right.");
    }

    Run describeExtraction(const MappedSet &set, const std::string &contentHash) const
    {
        Json inputs{{"data", contentHash},
                    {"classes", m_study.classCount()},
                    {"class_map", Hasher().add(std::as_bytes(std::span(set.classOfLabel))).finishHex()}};
        if (!set.columnOrder.empty())
            inputs["columns"] = set.columnOrder;
        if (m_plan.model.model)
            inputs.update(networkRecord(m_request, m_plan));
        return describeRun("extract", inputs);
    }

    /// A campaign has stored its cases' vectors itself, and the mutants' answers hang on that run.
    void keepCampaignRun(StudySet &set, Run &run) const
    {
        const auto old = std::ranges::find(m_before.sets, set.name, &StudySet::name);
        if (old == m_before.sets.end() || old->format != campaignFormat ||
            old->contentHash != set.contentHash)
            return;
        run = m_project.findRun(old->tableKey).value_or(run);
        set.tableKey = run.key;
    }

    bool sharesSpace(const Study &other, const StudySet &training) const
    {
        return !other.sets.empty() && other.sets.front().name == training.name &&
               other.sets.front().tableKey == training.tableKey && other.classNames == m_study.classNames;
    }

    void runOnCluster(const SlurmOptions &options)
    {
        std::map<std::size_t, std::string> missing;
        for (std::size_t index = 0; index < m_runs.size(); ++index) {
            if (!m_project.findRun(m_runs[index].key))
                missing[index] = m_runs[index].key;
        }
        const ClusterWork work = extractOnCluster(m_project, m_request, m_plan, missing, options, m_context);
        m_imagesRun += work.images;
        if (!work.device.empty())
            m_study.device = work.device;
    }

    void answerEarly()
    {
        double secondsSoFar = 0;
        for (const std::vector<int> &part : provisionalParts(m_plan, m_context)) {
            const Stopwatch clock;
            extractionOf(0).run(part, m_context);
            secondsSoFar += clock.seconds();
            if (!isWorthShowing(m_plan, std::ssize(part), secondsSoFar))
                return;
            const auto training = std::make_shared<SampleTable>(extractionOf(0).finishedRows());
            if (training->size() == 0)
                return;
            LoadedStudy provisional = m_study;
            provisional.sets = {m_sets.front()};
            provisional.sets.front().tableKey.clear();
            provisional.tables = {training};
            // A preview would take the problems away again.
            m_showsPreviews = false;
            extractionOf(0).stopPreviews();
            for (std::size_t index = 0; index < m_sets.size(); ++index) {
                if (!comesEarly(m_plan, index))
                    continue;
                finishSet(index);
                provisional.sets.push_back(m_sets[index]);
                provisional.tables.push_back(m_tables[index]);
            }
            provisional.relabels = m_relabels;
            applyRelabels(provisional);
            provisional.isProvisional = true;
            showProvisional(withFeatures(provisional, m_project, m_request.device, m_context),
                            m_plan.sets.front().dataset->size(), m_request.device, m_context);
        }
    }

    void finishSet(std::size_t index)
    {
        if (m_tables[index])
            return;
        std::shared_ptr table = tableFor(index, m_runs[index]);
        if (const Dataset &set = *m_plan.sets[index].dataset; !accountsFor(*table, set)) {
            Json inputs = Json::parse(m_runs[index].record);
            inputs["skipped"] = toJson(set.info().skipped);
            const Run run = describeRun("extract", inputs);
            table = tableFor(index, run);
            m_sets[index].tableKey = run.key;
        }
        if (m_study.model.empty() && m_study.featureDimensions)
            table->features = data::featuresOfSet(*m_plan.sets[index].dataset);
        m_sets[index].columnsKey = storeSourceColumns(m_project, m_sets[index].tableKey, *table,
                                                      m_plan.sets[index], m_study.classCount());
        m_tables[index] = table;
    }

    std::shared_ptr<SampleTable> tableFor(std::size_t index, const Run &run)
    {
        auto table = std::make_shared<SampleTable>();
        const int classCount = m_study.classCount();
        if (readStoredRun(m_project, run,
                          [&](const Run &stored) { *table = readTable(stored.folder, classCount); }))
            return table;
        const MappedSet &set = m_plan.sets[index];
        if (m_plan.model.model) {
            *table = extractionOf(index).finish(m_context);
            m_imagesRun += extractionOf(index).ranCount();
            m_extractions.erase(index);
        } else {
            *table = tableOfVectors(set, classCount);
        }
        m_context.step("Storing " + set.name, 0, 0);
        *table = storeTable(m_project, run, std::exchange(*table, {}), classCount);
        m_hasExtracted = true;
        return table;
    }

    Extraction &extractionOf(std::size_t index)
    {
        if (const auto begun = m_extractions.find(index); begun != m_extractions.end())
            return begun->second;
        ExtractionOptions options{.keepPredictions = m_request.usePredictions, .known = m_plan.known.get()};
        if (index == 0 && m_plan.trial)
            options.headStart = m_plan.trial->batches();
        options.keep = [this](const SampleTable &rows) {
            storePart(m_project, networkRecord(m_request, m_plan), rows, m_study.classCount());
        };
        if (m_context.wantsPartialResults() && m_showsPreviews)
            options.preview = [this, index](SampleTable table) {
                if (table.size() == 0)
                    return;
                LoadedStudy partial = m_study;
                partial.sets.push_back({m_request.sets[index].name, m_request.sets[index].path});
                partial.tables.push_back(std::make_shared<SampleTable>(std::move(table)));
                m_context.publish(partial);
            };
        return m_extractions.try_emplace(index, m_plan.sets[index], m_plan.network, std::move(options))
            .first->second;
    }

    void carryUsersWork(std::size_t index)
    {
        const auto old = std::ranges::find(m_before.sets, m_sets[index].name, &StudySet::name);
        if (old == m_before.sets.end() || old->contentHash == m_sets[index].contentHash ||
            (m_relabels.empty() && m_project.marks().empty()))
            return;
        SampleTable former;
        if (readStoredRun(m_project, {old->tableKey}, [&](const Run &stored) {
                former = readTable(stored.folder, m_before.classCount());
            })) {
            if (!old->columnsKey.empty())
                readStoredRun(m_project, {old->columnsKey}, [&](const Run &stored) {
                    readAdditions(stored.folder, former, m_before.classCount());
                });
            followRenames(m_project, old->name, former, *m_tables[index], m_relabels);
        }
    }

    void warnOfFormerMutants()
    {
        if (m_before.sets.empty() || m_before.sets.front().tableKey == m_sets.front().tableKey)
            return;
        if (const LoadedStudy former{m_before}; !MutantStore(m_project, former).mutants().empty())
            m_context.note({Finding::Severity::Warning, "former-mutants",
                            "The mutants belong to the former training set or set-up. They are kept for it, "
                            "and mutate makes new ones."});
    }

    /// Only what this run changes is written over the stored sets, so another process's changes stay.
    std::vector<StudySet> mergedSets(std::vector<StudySet> stored, bool isLast) const
    {
        for (const StudySet &set : m_study.sets) {
            const auto old = std::ranges::find(m_before.sets, set.name, &StudySet::name);
            if (old != m_before.sets.end() && old->tableKey == set.tableKey &&
                old->columnsKey == set.columnsKey && old->path == set.path && old->reading == set.reading &&
                old->hasThumbnails == set.hasThumbnails && set.name != m_study.sets.front().name)
                continue;
            if (const auto place = std::ranges::find(stored, set.name, &StudySet::name);
                place != stored.end())
                *place = set;
            else
                stored.push_back(set);
        }
        std::erase_if(stored, [&](const StudySet &set) {
            return isLast && std::ranges::contains(m_before.sets, set.name, &StudySet::name) &&
                   !std::ranges::contains(m_study.sets, set.name, &StudySet::name);
        });
        return stored;
    }

    void commit(bool isLast)
    {
        m_project.updateStudy([&](Study &stored) {
            Study next = m_study;
            if (sharesSpace(stored, next.sets.front()))
                next.sets = mergedSets(stored.sets, isLast);
            else if (!std::ranges::equal(stored.sets, m_before.sets, {}, &StudySet::tableKey,
                                         &StudySet::tableKey))
                throw Error(Error::Kind::Storage, m_project.folder(),
                            "Another run has changed the project meanwhile, and this one would undo that.",
                            "Run it again. The vectors that it has extracted are kept.");
            storeScoreArguments(storedScoreArguments(stored), next.settings);
            stored = next;
        });
    }

    Project &m_project;
    const ImportRequest &m_request;
    const ImportPlan &m_plan;
    Context &m_context;
    const Study &m_before;
    std::vector<Relabel> m_relabels;
    LoadedStudy m_study;
    /// These three have an entry for each of the plan's sets. A table is null until it is finished.
    std::vector<StudySet> m_sets;
    std::vector<Run> m_runs;
    std::vector<std::shared_ptr<const SampleTable>> m_tables;
    std::map<std::size_t, Extraction> m_extractions;
    bool m_showsPreviews = false;
    bool m_hasExtracted = false;
    std::int64_t m_imagesRun = 0;
};

} // namespace

Study studyToExtend(const std::filesystem::path &folder, Progress &progress)
{
    Study study = !folder.empty() && Project::existsAt(folder) ? Project::open(folder)->study() : Study();
    const auto hashOrNothing = [&](const std::function<std::string()> &hash) {
        try {
            return hash();
        } catch (const Error &) {
            progress.checkpoint();
            return std::string();
        }
    };
    const auto choose = [&](std::filesystem::path &path, const std::filesystem::path &former,
                            const std::string &stored, const auto &hashOf) {
        if (!former.empty() && hashOrNothing([&] { return hashOf(path); }) != stored &&
            hashOrNothing([&] { return hashOf(former); }) == stored)
            path = former;
    };
    choose(study.model, study.formerModel, study.modelHash,
           [&](const auto &path) { return hashModel(path, progress); });
    for (StudySet &set : study.sets)
        choose(set.path, set.formerPath, set.contentHash, [&](const auto &path) {
            return openDataset(path, progress, set.source().reading)->contentHash(progress);
        });
    return study;
}

void recallFrom(const std::filesystem::path &folder, ImportRequest &request, bool triesOtherSetUps)
{
    if (folder.empty() || !Project::existsAt(folder))
        return;
    request.recall = [folder, triesOtherSetUps](const ImportRequest &asked, const ImportPlan &plan) {
        const std::shared_ptr known = recallAnswers(*Project::open(folder), asked, plan);
        known->hasPassedTrial &= !triesOtherSetUps;
        return known;
    };
}

void planAndTell(const ImportRequest &request, ImportPlan &plan, Context &context)
{
    std::optional<Error> failure;
    try {
        planImport(request, plan, context);
    } catch (...) {
        failure = currentError();
    }
    for (const Finding &finding : plan.findings) {
        if (!failure || finding.message != failure->cause())
            context.note(finding);
    }
    if (failure)
        throw Error(*failure);
}

Import importInto(Project &project, const Study &before, const ImportRequest &request, const ImportPlan &plan,
                  const ImportOptions &options, Context &context)
{
    return Importer(project, before, request, plan, context).run(options);
}

OpenedModel openStudyModel(const Study &study, DeviceChoice device, Progress &progress)
{
    if (study.model.empty())
        throw Error(Error::Kind::Usage, {}, "This needs the model, and the project holds ready-made vectors.",
                    "Analyse the model with its images.");
    progress.step("Loading the model", 0, 0);
    return openKnownModel(study.model, study.modelHash, study.weightsOptions(), device, progress);
}

Network openStudyNetwork(const Study &study, DeviceChoice device, Progress &progress)
{
    const RunRequest request = runRequestFor(study.preprocessing.shape, study.output, logitsLayer);
    return {openStudyModel(study, device, progress).model->createRunner(request), study.preprocessing};
}

} // namespace latentlens
