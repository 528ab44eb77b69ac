#include "widgets/pages/cases/ReviewActions.h"

#include "core/base/Text.h"
#include "core/fuzzing/review/CaseExport.h"
#include "core/verbs/Verbs.h"
#include "widgets/common/Controls.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/cases/VerdictLooks.h"
#include "widgets/pages/latent/Exports.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QAction>
#include <QMenu>

namespace latentlens {
namespace {

using Kind = ReviewStep::Kind;

QString casesIn(std::int64_t count)
{
    return qs(counted(count, "case"));
}

QString describe(const ReviewStep &step)
{
    const QString cases = step.cases.size() == 1 ? ReviewActions::tr("case %1").arg(step.cases.front())
                                                 : casesIn(std::ssize(step.cases));
    return step.kind == Kind::Note
               ? ReviewActions::tr("the note on %1").arg(cases)
               : ReviewActions::tr("\"%1\" for %2").arg(verdictTitle(step.verdict), cases);
}

} // namespace

ReviewActions::ReviewActions(Workspace &workspace, OpenCampaign &campaign, CaseList &list, QWidget *parent)
    : QObject(parent)
    , m_workspace(workspace)
    , m_campaign(campaign)
    , m_list(list)
    , m_parent(parent)
{
    m_edit << add("undoReview", "undo", tr("Undo"), QKeySequence::keyBindings(QKeySequence::Undo), [this] {
        stepThroughLog(false);
    }) << add("redoReview", "redo", tr("Redo"), QKeySequence::keyBindings(QKeySequence::Redo), [this] {
        stepThroughLog(true);
    }) << separator(this);
    addVerdicts();
    m_edit << separator(this)
           << add("writeNote", "note", tr("Write a note"), {Qt::Key_N}, [this] { emit noteRequested(); })
           << add("shrinkCases", {}, tr("Shrink"), {Qt::Key_S}, [this] { shrink(); });
    addMoves();
    m_exports << add("exportCaseTable", "export", tr("Export the listed cases with their verdicts (CSV)…"),
                     {}, [this] { exportListed(false); })
              << add("exportCasePictures", {}, tr("Export the listed cases beside their originals (PNG)…"),
                     {}, [this] { exportListed(true); });
    connect(&list, &CaseList::currentChanged, this, &ReviewActions::enable);
    connect(&list, &CaseList::groupsChanged, this, &ReviewActions::enable);
    connect(&campaign, &OpenCampaign::reviewChanged, this, &ReviewActions::enable);
    enable();
}

QAction *ReviewActions::add(const QString &name, const QString &icon, const QString &text,
                            const QList<QKeySequence> &keys, const std::function<void()> &run)
{
    QAction *added = createAction(this, name, icon, text, keys.value(0));
    added->setShortcuts(keys);
    // A key that is held must not judge what nobody has seen.
    added->setAutoRepeat(false);
    connect(added, &QAction::triggered, this, run);
    m_all << added;
    return added;
}

QAction *ReviewActions::action(const QString &name) const
{
    return *std::ranges::find(m_all, name, &QObject::objectName);
}

void ReviewActions::addVerdicts()
{
    auto *menu = new QMenu(tr("Judge all listed"), m_parent);
    menu->menuAction()->setObjectName("judgeListed");
    for (const VerdictLook &look : verdictLooks) {
        const CaseVerdict verdict = look.verdict;
        const QString name = qs(verdictNames()[int(verdict)]);
        const QIcon icon = themedIcon(look.icon, look.colour);
        m_edit << add("judge-" + name, {}, verdictTitle(verdict),
                      {QKeySequence(look.key), QKeySequence(Qt::Key_0 + int(verdict))},
                      [this, verdict] { judgePicked(verdict); });
        m_edit.last()->setIcon(icon);
        menu->addAction(add("judgeListed-" + name, {}, verdictTitle(verdict),
                            {QKeySequence(Qt::SHIFT | look.key)}, [this, verdict] { judgeListed(verdict); }));
        m_all.last()->setIcon(icon);
    }
    m_edit << add("judge-none", "close", tr("Take the verdict back"),
                  {Qt::Key_Delete, Qt::Key_Backspace, Qt::Key_0}, [this] { judgePicked(CaseVerdict::None); })
           << menu->menuAction();
    menu->addAction(add("judgeListed-none", "close", tr("Take group verdicts back"),
                        {QKeySequence(Qt::SHIFT | Qt::Key_Delete)},
                        [this] { judgeListed(CaseVerdict::None); }));
    m_all << menu->menuAction();
}

void ReviewActions::addMoves()
{
    const auto nextOpen = [this] {
        const int row = m_list.nextOpenRow(m_list.currentRow() + 1);
        row < 0 ? emit m_workspace.announced(tr("All listed cases have a verdict.")) : m_list.choose(row);
    };
    const auto sameOriginal = [this] {
        const int number = m_list.currentCase();
        m_list.changeQuery([&](CaseList::Query &query) {
            query.filter = {{Facet::Original, m_campaign.data()->cases[number].original}};
            query.group.reset();
        });
        m_list.reveal(number);
    };
    const auto clear = [this] {
        m_list.changeQuery([](CaseList::Query &query) {
            query.filter.clear();
            query.group.reset();
        });
    };
    m_view << add("nextOpenCase", {}, tr("Next case without a verdict"), {Qt::Key_J}, nextOpen)
           << add("nextGroup", {}, tr("Next group"), {Qt::Key_G}, [this] { m_list.stepGroup(1); })
           << add("previousGroup", {}, tr("Previous group"), {QKeySequence("Shift+G")},
                  [this] { m_list.stepGroup(-1); })
           << add("sameOriginal", "filter", tr("All cases of this original"), {Qt::Key_A}, sameOriginal)
           << add("clearCaseFilter", {}, tr("Clear the filter"), {QKeySequence("Shift+Escape")}, clear)
           << separator(this)
           << add("showOriginals", "image", tr("Originals in the gallery"), {Qt::Key_O}, [] {})
           << add("showInCloud", "links", tr("Show the listed cases in the cloud"), {Qt::Key_C},
                  [this] { showInCloud(); });
    action("showOriginals")->setCheckable(true);
    action("showOriginals")->setChecked(true);
}

void ReviewActions::setActive(bool active)
{
    m_isActive = active;
    enable();
}

void ReviewActions::enable()
{
    const ReviewLog &log = m_campaign.log();
    for (QAction *each : std::as_const(m_all)) {
        const QString name = each->objectName();
        const bool isPossible = name == "undoReview"        ? log.doneCount > 0
                                : name == "redoReview"      ? log.doneCount < log.steps.size()
                                : name == "clearCaseFilter" ? true
                                : name.startsWith("judgeListed")
                                    ? m_list.currentRow() >= 0 && !m_list.query().listsAudit
                                    : m_list.currentRow() >= 0;
        each->setEnabled(m_isActive && isPossible);
    }
}

void ReviewActions::judgePicked(CaseVerdict verdict)
{
    const std::vector picked = m_list.pickedCases();
    if (verdict == CaseVerdict::None) {
        m_campaign.record({Kind::Single, verdict, {}, picked});
        return;
    }
    if (picked.size() > 1)
        judgeAsGroup(verdict, tr("Picked in the gallery"), picked);
    else
        m_campaign.record({Kind::Single, verdict, {}, picked});
    const std::vector<int> &listed = m_list.listed();
    const int after = int(std::ranges::find(listed, picked.back()) - listed.begin()) + 1;
    const int next = m_list.query().listsAudit ? m_list.nextOpenRow(0) : after;
    if (next >= 0 && next < m_list.rowCount())
        m_list.choose(next);
    else if (picked.size() == 1)
        emit m_workspace.announced(m_list.query().listsAudit
                                       ? tr("The audit is complete.")
                                       : tr("That was the last listed case. G goes to the next group."));
}

void ReviewActions::judgeListed(CaseVerdict verdict)
{
    // Shift may still be down from picking.
    if (m_list.pickedCases().size() > 1)
        return judgePicked(verdict);
    judgeAsGroup(verdict, m_list.description(), m_list.listed());
    if (m_list.query().group && verdict != CaseVerdict::None)
        m_list.stepGroup(1);
}

void ReviewActions::judgeAsGroup(CaseVerdict verdict, const QString &what, const std::vector<int> &cases)
{
    const std::span judgements = m_campaign.judged().judgements;
    const auto spared =
        std::ranges::count(cases, Seen::Singly, [&](int number) { return judgements[number].seen; });
    const int changed = m_campaign.record({Kind::Group, verdict, what.toStdString(), cases});
    QString message = tr("%1: \"%2\" for %3.").arg(what, verdictTitle(verdict), casesIn(changed));
    if (spared > 0)
        message += tr(" Left as seen singly: %1.").arg(qs(grouped(spared)));
    emit m_workspace.announced(changed > 0 ? message + tr(" Ctrl+Z undoes it.") : message);
}

void ReviewActions::stepThroughLog(bool forwards)
{
    const ReviewLog &log = m_campaign.log();
    const ReviewStep step = log.steps[forwards ? log.doneCount : log.doneCount - 1];
    forwards ? m_campaign.redo() : m_campaign.undo();
    if (!step.cases.empty())
        m_list.reveal(step.cases.front());
    emit m_workspace.announced((forwards ? tr("Redid %1.") : tr("Undid %1.")).arg(describe(step)));
}

void ReviewActions::shrink()
{
    Arguments arguments = m_workspace.commonArguments();
    arguments.set("set", m_campaign.data()->campaign.name);
    for (const int number : m_list.pickedCases())
        arguments.add("case", std::to_string(number));
    m_workspace.run(findAnalysis("shrink"), arguments);
}

void ReviewActions::showInCloud()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    const std::string &name = m_campaign.data()->campaign.name;
    const std::span<const StudySet> sets =
        snapshot ? std::span(snapshot->study.sets) : std::span<const StudySet>();
    const auto found = std::ranges::find(sets, name, &StudySet::name);
    if (found == sets.end() || found->format != campaignFormat) {
        emit m_workspace.announced(tr("This campaign is not among the project's data sets now."));
        return;
    }
    const int set = int(found - sets.begin());
    const auto pointOf = [&](int number) {
        return number < snapshot->study.tables[set]->size() ? snapshot->pointOf({set, number}) : -1;
    };
    std::vector<int> points(m_list.listed().size());
    std::ranges::transform(m_list.listed(), points.begin(), pointOf);
    std::erase(points, -1);
    Selection &selection = m_workspace.selection();
    selection.select(points, tr("%1 in %2").arg(m_list.description(), qs(name)));
    if (const int point = pointOf(m_list.currentCase()); point >= 0 && selection.visible()[point])
        selection.setCurrent(point);
    emit cloudRequested();
}

void ReviewActions::exportListed(bool asPictures)
{
    // Taken before the dialog, since the project may change while it is open.
    const std::shared_ptr data = m_campaign.data();
    const std::span now = m_campaign.judged().judgements;
    const std::vector<Judgement> judgements(now.begin(), now.end());
    const std::vector cases = m_list.listed();
    const QString path =
        asPictures
            ? askForFile(m_parent, tr("Name a new folder for the pictures"), "corner-cases", {})
            : askForFile(m_parent, tr("Export the listed cases"), "corner-cases.csv", tr("Table (*.csv)"));
    if (path.isEmpty())
        return;
    m_workspace.jobs().submit(tr("Exporting"), [=, &workspace = m_workspace](Context &context) {
        if (asPictures)
            writeCasePictures(*data, cases, path.toStdString(), context);
        else
            writeCaseTable({*data, judgements}, cases, path.toStdString());
        return [&workspace, message = tr("Wrote %1 to %2").arg(casesIn(std::ssize(cases)), path)] {
            emit workspace.announced(message);
        };
    });
}

} // namespace latentlens
