#include "core/analyses/verbs/Verbs.h"

namespace latentlens {

const Analyses &builtInAnalyses()
{
    // One a line, in the order of the help.
    // clang-format off
    static const std::unique_ptr<Analysis> owned[] = {
        createAnalyze(),
        createInspect(),
        createExplain(),
        createLayout(),
        createTag(),
        createExport(),
        createFuzz(),
        createValidate(),
        createReview(),
        createShrink(),
        createReplay(),
        createTrain(),
        createMutate(),
        createCorrelate(),
        createRetrain(),
        createCompare(),
        createCheck(),
        createReport(),
    };
    // clang-format on
    static const Analyses all = [] {
        Analyses list;
        for (const auto &analysis : owned)
            list.push_back(analysis.get());
        return list;
    }();
    return all;
}

} // namespace latentlens
