#include "widgets/pages/RobustnessPage.h"

#include "core/robustness/Conditioning.h"
#include "core/verbs/Verbs.h"
#include "widgets/charts/PlotView.h"
#include "widgets/pages/ResultView.h"
#include "widgets/state/Workspace.h"

namespace latentlens {

RobustnessPage::RobustnessPage(Workspace &workspace)
    : AnalysisPage(workspace, findAnalysis("robustness"))
{
    connect(this, &AnalysisPage::resultChanged, this, &RobustnessPage::chooseFirst);
    connect(&resultView(), &ResultView::plotClicked, this, [this](int plot, int row, int column) {
        if (plot == 0)
            choose(result()->plots.front().categories.at(column), row);
    });
    connect(&resultView(), &ResultView::rowChosen, this, [this](int, int row) {
        choose(std::get<std::string>(result()->tables.front().rows.at(row).front()), 0);
    });
    connect(&m_imageReader, &JobChannel::failed, &workspace, &Workspace::failed);
    // A severe loss is a problem.
    connect(&workspace, &Workspace::finished, this, [&workspace](const QString &verb) {
        if (verb == "robustness")
            workspace.diagnose();
    });
}

void RobustnessPage::showEvent(QShowEvent *event)
{
    AnalysisPage::showEvent(event);
    const std::shared_ptr problem = workspace().selection().problem();
    if (!problem || problem->condition.empty())
        return;
    const std::string set = workspace().snapshot()->study.sets[problem->set].name;
    if (holdsProblem())
        chooseFirst();
    else if (std::exchange(m_followed, problem->id) !=
             problem->id) // The project has its answers, so this is quick.
        start({{"set", set}, {"condition", problem->condition}});
}

bool RobustnessPage::holdsProblem() const
{
    const std::shared_ptr problem = workspace().selection().problem();
    return problem && result() && !result()->tables.empty() &&
           Json::parse(result()->json).at("set") == workspace().snapshot()->study.sets[problem->set].name &&
           std::ranges::contains(result()->tables.front().rows, Value(problem->condition),
                                 [](const std::vector<Value> &row) { return row.front(); });
}

void RobustnessPage::openDialog()
{
    if (!workspace().snapshot())
        return emit workspace().announced(tr("Open a project with a model and a labelled set first."));
    AnalysisPage::openDialog();
}

Result RobustnessPage::partToShow(const Result &whole) const
{
    Result part{.scalars = whole.scalars, .tables = whole.tables, .notes = whole.notes};
    part.inputHashes = whole.inputHashes;
    if (whole.plots.size() < 2)
        return part;
    const auto curve = std::ranges::find(whole.plots, m_curve, &Plot::id);
    part.plots = {whole.plots.front(), curve == whole.plots.end() ? whole.plots[1] : *curve};
    if (!m_broken.title.empty())
        part.imageSets = {m_broken};
    return part;
}

/// The chosen problem's condition, or else the one that loses the most.
void RobustnessPage::chooseFirst()
{
    m_imageReader.abandon();
    m_broken = {};
    if (!result() || result()->plots.empty())
        return;
    const Plot &map = result()->plots.front();
    const std::vector<double> &losses = map.series.front().y;
    choose(holdsProblem() ? workspace().selection().problem()->condition
                          : map.categories[std::ranges::max_element(losses) - losses.begin()],
           0);
}

void RobustnessPage::choose(const std::string &text, int row)
{
    const SnapshotPointer snapshot = workspace().snapshot();
    // A result that is out of date, or not finished, has no stored answers for these images.
    const auto judged = result()->inputHashes.find("sets without campaigns");
    if (!snapshot || snapshot->isPartial || judged == result()->inputHashes.end() ||
        judged->second != dataHashOf(snapshot->study))
        return;
    const Condition condition = Condition::parse(text);
    const std::vector<std::string> &columns = result()->plots.front().categories;
    const int column =
        std::ranges::contains(columns, text) ? int(std::ranges::find(columns, text) - columns.begin()) : -1;
    m_imageReader.replace({}, [this, row, column, condition, snapshot, shown = result(),
                               project = workspace().project()](Context &context) {
        const Json json = Json::parse(shown->json);
        const int set = snapshot->study.setIndex(json.at("set"));
        const int label = row == 0 ? noClass : json.at("map_classes").at(row - 1).get<int>();
        const ConditionAnswers answers = storedConditions(*project, snapshot->study, set);
        return [this, row, column, condition, shown,
                images = answers.contains(condition) ? brokenImages(snapshot->study, set, condition,
                                                                    answers.at(condition), label, context)
                                                     : ImageSet()] {
            m_curve = condition.name;
            m_broken = images;
            resultView().setResult(partToShow(*shown));
            resultView().plotView(0).setHighlighted(row, column);
        };
    });
}

} // namespace latentlens
