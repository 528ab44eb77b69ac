#pragma once

#include "core/base/Files.h"
#include "core/store/MutantStore.h"
#include "tests/app/Cli.h"

// A project with the mutants of make_mutants.py, whose figures NumPy has worked out.
namespace latentlens::test {

inline std::string mutantInput(const std::string &name)
{
    return fixturePath("mutants") / name;
}

inline QJsonValue expectedOfMutants()
{
    return parseJson(readFile(mutantInput("expected.json")));
}

inline Words mutantStudyInputs()
{
    return {"--train", mutantInput("train.npz"),         "--test", mutantInput("test.npz"),
            "--set",   "hard=" + mutantInput("hard.npz")};
}

inline void withMutantStore(const std::filesystem::path &folder,
                            const std::function<void(MutantStore &)> &use)
{
    const std::shared_ptr project = Project::open(folder);
    const LoadedStudy study = loadStudy(*project, Progress::none());
    MutantStore store(*project, study);
    use(store);
}

inline void plantMutant(MutantStore &store, const std::string &fault, int setting)
{
    const std::string name = fault + '=' + std::to_string(setting);
    const Mutant mutant{.name = name,
                        .kind = fault == "noise" ? Mutant::Kind::PreTraining : Mutant::Kind::Weights,
                        .fault = fault,
                        .state = Mutant::State::Done,
                        .key = name};
    int set = 0;
    for (const char *setName : {"train", "test", "hard"})
        store.storeAnswers(mutant, set++, fixturePath("mutants") / name / setName);
    store.put(std::span(&mutant, 1));
}

/// Twelve that are done, one that diverged, and a baseline.
inline void plantMutants(const std::filesystem::path &folder)
{
    withMutantStore(folder, [](MutantStore &store) {
        for (int step = 1; step <= 10; ++step)
            plantMutant(store, "noise", step);
        plantMutant(store, "scale", 30);
        plantMutant(store, "blind", 2);
        store.put(std::vector<Mutant>{{.name = "wild",
                                       .state = Mutant::State::Diverged,
                                       .message = "The loss is not finite.",
                                       .key = "wild"},
                                      {.name = "original",
                                       .kind = Mutant::Kind::Baseline,
                                       .state = Mutant::State::Done,
                                       .key = "base"}});
    });
}

} // namespace latentlens::test
