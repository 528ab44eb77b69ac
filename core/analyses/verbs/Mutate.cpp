#include "core/analyses/sweep/SweepReport.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/base/Error.h"
#include "core/base/Timing.h"

#include <fmt/format.h>

#include <algorithm>

namespace latentlens {
namespace {

using namespace mutation;
using Type = Parameter::Type;

std::vector<std::string> networkChoices()
{
    std::vector<std::string> names{"auto"};
    for (const BuiltInNetworkInfo &network : builtInNetworks()) {
        if (!network.isRegression)
            names.push_back(network.name);
    }
    return names;
}

Parameters inGroup(const std::string &group, Parameters parameters)
{
    for (Parameter &parameter : parameters)
        parameter.group = group;
    return parameters;
}

Parameters mutantParameters()
{
    return {
        {.name = "operators",
         .label = "Operators",
         .help =
             "Any of paper (the 15 pre-training faults), short (six such mutants), weights (no training), "
             "OPERATOR and OPERATOR=SETTING, separated by commas. Without this or --mutants: weights.",
         .placeholder = "LIST"},
        {.name = "mutants",
         .type = Type::Path,
         .label = "Mutants made elsewhere",
         .help = "A folder of model files, or of .npz archives with an array of logits for each set.",
         .placeholder = "DIR"},
        {.name = "repeats",
         .type = Type::Integer,
         .label = "Repeats",
         .help =
             "Makes each mutant with so many seeds. From 2 on, the faultless network is trained as often, "
             "for DeepCrime's verdict.",
         .defaultValue = "1",
         .minimum = 1,
         .maximum = 1000},
        {.name = "seed",
         .type = Type::Integer,
         .label = "Seed",
         .help = "The first repeat's seed.",
         .defaultValue = "1",
         .minimum = 0,
         .maximum = 1e15}};
}

Parameters recipeParameters()
{
    return {{.name = "arch",
             .type = Type::Choice,
             .label = "Network",
             .help = "The network to train. auto takes the built-in one that matches the model, or else its "
                     "own graph.",
             .defaultValue = "auto",
             .choices = networkChoices()},
            {.name = "epochs",
             .type = Type::Integer,
             .label = "Epochs",
             .help = "Without it, as many as train gave the model, or else 15.",
             .minimum = 1,
             .maximum = 100'000},
            {.name = "batch-size",
             .type = Type::Integer,
             .label = "Batch size",
             .help = "Without it, the one that train used, or else 1024.",
             .minimum = 1,
             .maximum = 1 << 18},
            {.name = "learning-rate",
             .type = Type::Number,
             .label = "Learning rate",
             .help = "Without it, the one that train used, or else 0.001.",
             .minimum = 1e-12,
             .maximum = 1e3},
            {"authors-recipe", Type::Flag, "The paper's recipe",
             "Starts from Adam at 0.001, batches of 1024 and 15 epochs, however the model was trained."},
            {.name = "train-limit",
             .type = Type::Integer,
             .label = "Training images",
             .help = "Trains on so many images, the same random ones for all mutants. 0 takes all.",
             .defaultValue = "0",
             .minimum = 0,
             .maximum = 1e9}};
}

Parameters jobParameters()
{
    return {{.name = "executor",
             .type = Type::Choice,
             .label = "Run on",
             .help = "Where the jobs run.",
             .defaultValue = "local",
             .choices = {"local", "slurm"},
             .choiceTitles = {"This machine", "A Slurm cluster"}},
            {.name = "workers",
             .type = Type::Integer,
             .label = "Jobs at once",
             .help = "0 means one for each thread, one on a GPU, and no limit on Slurm.",
             .defaultValue = "0",
             .minimum = 0,
             .maximum = 1024}};
}

Parameters slurmParameters()
{
    return {{.name = "partition", .label = "Partition", .help = "As sbatch takes it.", .placeholder = "NAME"},
            {.name = "gpus",
             .label = "GPUs",
             .help = "For each job, as in 1 or a100:1.",
             .placeholder = "[TYPE:]N"},
            {.name = "time",
             .label = "Time limit",
             .help = "For each job, as in 30 or 2:00:00.",
             .placeholder = "TIME"},
            {.name = "sbatch-option",
             .type = Type::Texts,
             .label = "Further options",
             .help = "As in --sbatch-option=--mem=8G. May be given several times.",
             .placeholder = "OPTION"}};
}

/// What a sweep remembers for --resume.
Parameters sweepParameters()
{
    Parameters all = inGroup("Mutants", mutantParameters());
    all.append_range(inGroup("Training", recipeParameters()));
    all.append_range(inGroup("Jobs", jobParameters()));
    all.append_range(inGroup("Slurm", slurmParameters()));
    return all;
}

Parameters actionParameters()
{
    return {{"list", Type::Flag, "List the operators", "Only says which operators apply to the model."},
            {"estimate", Type::Flag, "Only estimate", "Only lists the jobs, with their likely time."},
            {"resume", Type::Flag, "Resume", "Takes what is not given from the project's last sweep."},
            {"retry", Type::Flag, "Retry crashed mutants", "Tries the mutants that crashed again."},
            {"detach", Type::Flag, "Only submit", "Returns once Slurm has the jobs. --resume collects them."},
            {"cancel", Type::Flag, "Cancel the sweep",
             "Stops an unfinished sweep's jobs, and forgets its waiting mutants."}};
}

/// A flag that would have no effect is refused, so that nobody believes it had one.
void checkSlurmFlags(const Arguments &given, const Arguments &arguments)
{
    if (arguments.text("executor") == "slurm")
        return;
    for (const char *name : {"partition", "gpus", "time", "sbatch-option", "detach"}) {
        if (given.has(name) && given.text(name) != "false")
            throw Error(Error::Kind::Usage, {}, fmt::format("--{} is for a cluster.", name),
                        "Add --executor slurm.");
    }
}

class Mutate : public Analysis
{
public:
    std::string name() const override { return "mutate"; }
    std::string title() const override { return "Make mutants"; }
    std::string summary() const override { return "Make mutants of the model, and run them on every set."; }

protected:
    Parameters ownParameters() const override
    {
        Parameters all{OpenedProject::parameter()};
        all.append_range(sweepParameters());
        all.push_back(
            {"force", Type::Flag, "Replace earlier mutants",
             "Replaces finished mutants of another recipe, and takes outside logits that look shuffled.",
             "Mutants"});
        all.append_range(inGroup("Actions", actionParameters()));
        return all;
    }

    Result compute(const Arguments &given, Context &context) const override
    {
        if (int(given.flag("list")) + int(given.flag("estimate")) + int(given.flag("cancel")) > 1)
            throw Error(Error::Kind::Usage, {}, "--list, --estimate and --cancel cannot go together.",
                        "Keep one.");
        const Stopwatch clock;
        const OpenedProject opened(given, context);
        const LoadedStudy &study = opened.study;
        if (std::ranges::any_of(study.tables, [](const auto &table) { return table->predictions.empty(); }))
            throw Error(
                Error::Kind::Usage, opened.project->folder(),
                "Mutants are compared with the original's predictions, and a set of this project has none.",
                "Analyse a classifier, or vectors with predictions.");
        MutantStore store(*opened.project, study);
        SweepFolder folder(*opened.project, study);
        if (given.flag("cancel")) {
            cancel(given, folder, study, store, context);
            return reportSweep({}, {}, clock.seconds(), study, store);
        }
        const Arguments arguments = completed(given, folder, store);
        checkSlurmFlags(given, arguments);
        if (arguments.flag("list")) {
            mutation::Original original(study, arguments, context);
            return listOperators(original);
        }
        if (arguments.flag("estimate"))
            return reportEstimate(planSweep(study, store, arguments, context));

        folder.lock();
        const Plan plan = planSweep(study, store, arguments, context);
        if (!plan.tasks.empty())
            context.note({Finding::Severity::Note, "estimate", estimateSentence(plan)});
        folder.remember(arguments, sweepParameters());
        const SweepCounts counts = runSweep(plan, folder, study, store, arguments, context);
        return reportSweep(plan, counts, clock.seconds(), study, store);
    }

private:
    Arguments completed(const Arguments &given, const SweepFolder &folder, const MutantStore &store) const
    {
        Arguments arguments;
        if (given.flag("resume")) {
            const std::optional<Arguments> last = folder.recall();
            if (!last && store.mutants().empty())
                throw Error(Error::Kind::Usage, given.text("project"), "This project has no sweep to resume.",
                            "Start one with --operators.");
            arguments = last.value_or(Arguments());
        } else if (!given.has("mutants")) {
            arguments.set("operators", "weights");
        }
        arguments.merge(given);
        return arguments.checked(parameters());
    }

    void cancel(const Arguments &given, SweepFolder &folder, const LoadedStudy &study, MutantStore &store,
                Context &context) const
    {
        folder.lock();
        try {
            if (std::optional<Arguments> last = folder.recall()) {
                last->merge(given);
                const Arguments arguments = last->checked(parameters());
                collectSweep(planSweep(study, store, arguments, context), folder, study, store, arguments,
                             context);
            }
        } catch (const Error &error) {
            // The jobs must be stopped even if the sweep's model or mutants have gone.
            context.checkpoint();
            context.note({Finding::Severity::Warning, "not-collected",
                          fmt::format("No finished job was kept: {}", error.what())});
        }
        folder.keepOnly({});
        folder.forget();
        for (const Mutant &mutant : store.mutants()) {
            if (mutant.state == Mutant::State::Waiting)
                store.remove(mutant);
        }
    }
};

} // namespace

std::unique_ptr<Analysis> createMutate()
{
    return std::make_unique<Mutate>();
}

} // namespace latentlens
