#include "widgets/pages/mutation/StudyTables.h"

#include "core/mutation/correlation/CorrelationReport.h"
#include "widgets/charts/PlotView.h"
#include "widgets/common/ResultTable.h"
#include "widgets/pages/mutation/MutantStudy.h"
#include "widgets/pages/mutation/StudyPlots.h"
#include "widgets/state/Strings.h"

#include <QHeaderView>
#include <QScrollArea>
#include <QTabWidget>

#include <cmath>
#include <numeric>

namespace latentlens {
namespace {

constexpr std::array correlationTables{agreementTable, pooledTable, accuracyAgreementTable, originalTable};

Table mutantTable(const CorrelationStudy &study, int set)
{
    using enum ValueFormat;
    Table table{"Mutants",
                {{"Mutant"},
                 {"Score", Share},
                 {"Accuracy", Share},
                 {"LSCD", Number},
                 {"DSC", Number},
                 {"Kind"},
                 {"Left out"}}};
    for (const ScoredMutant &scored : study.scores.mutants) {
        const std::string title = scored.mutant.title();
        const auto leftOut = std::ranges::find_if(study.points.leftOut, [&](const LeftOut &entry) {
            return entry.mutant == title && (entry.set.empty() || entry.set == study.points.sets[set]);
        });
        const SetFigures &figures = scored.sets[set + 1];
        table.rows.push_back({title, figures.mutationScore(), figures.accuracy, figures.lscd, figures.dsc,
                              nameOf(scored.mutant.kind),
                              leftOut == study.points.leftOut.end() ? std::string() : leftOut->reason});
    }
    return table;
}

void addVerdicts(Table &table, const CorrelationStudy &study, int set,
                 std::span<const mutation::FaultVerdict> verdicts)
{
    constexpr int place = 5;
    const ScoredSet &scoredSet = study.scores.sets[set + 1];
    if (verdicts.empty() || scoredSet.kind != ScoredSet::Kind::Project)
        return;
    table.columns.insert(table.columns.begin() + place, {"DeepCrime"});
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const auto found = std::ranges::find_if(verdicts, [&](const mutation::FaultVerdict &one) {
            return one.name == study.scores.mutants[row].mutant.name && one.set == scoredSet.sources.front();
        });
        const std::string word = found == verdicts.end() ? "" : found->verdict.killed ? "killed" : "survived";
        table.rows[row].insert(table.rows[row].begin() + place, word);
    }
}

/// Rows without data come last either way. The column -1 keeps the order.
std::vector<int> sortedRows(const Table &table, int column, Qt::SortOrder order)
{
    std::vector<int> rows(table.rows.size());
    std::iota(rows.begin(), rows.end(), 0);
    if (column < 0 || column >= std::ssize(table.columns))
        return rows;
    const auto cell = [&](int row) -> const Value & { return table.rows[row][column]; };
    const auto gaps = std::ranges::stable_partition(rows, [&](int row) {
        const double *number = std::get_if<double>(&cell(row));
        return !number || !std::isnan(*number);
    });
    std::stable_sort(rows.begin(), gaps.begin(), [&](int left, int right) {
        return order == Qt::AscendingOrder ? cell(left) < cell(right) : cell(right) < cell(left);
    });
    return rows;
}

} // namespace

StudyTables::StudyTables(MutantStudy &study)
    : m_study(study)
    , m_tabs(new QTabWidget)
    , m_mutants(new ResultTable)
    , m_heatMap(new PlotView)
    , m_leftOut(new ResultTable)
{
    m_tabs->setObjectName("studyTables");
    m_mutants->setObjectName("mutantTable");
    m_mutants->setAccessibleName(tr("Mutants"));
    m_heatMap->setObjectName("mutantHeatMap");
    m_leftOut->setObjectName("leftOut");
    m_leftOut->setAccessibleName(tr("Left out"));
    QHeaderView *header = m_mutants->horizontalHeader();
    header->setSectionsClickable(true);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    m_tabs->addTab(m_mutants, tr("Table"));
    m_tabs->addTab(m_heatMap, tr("Heat map"));
    m_tabs->addTab(createCorrelations(), tr("Pooled and within sets"));
    m_tabs->addTab(m_leftOut, {});
    column()->addWidget(m_tabs);

    connect(header, &QHeaderView::sortIndicatorChanged, this, [this, header] {
        header->setSortIndicatorShown(true);
        showMutants();
    });
    connect(m_mutants->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &index) {
                if (index.isValid() && m_mutantOfRow[index.row()] != m_study.choice().mutant)
                    m_study.choose({m_mutantOfRow[index.row()], m_study.choice().set});
            });
    connect(m_heatMap, &PlotView::clicked, this, [this](int mutant, int classIndex) {
        m_study.choose({mutant, m_study.choice().set, classIndex});
    });
    connect(&study, &MutantStudy::changed, this, &StudyTables::showFigures);
    connect(&study, &MutantStudy::choiceChanged, this,
            [this] { m_shownSet == m_study.choice().set ? showChoice() : showMutants(); });
}

QWidget *StudyTables::createCorrelations()
{
    auto *content = new QWidget;
    auto *layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    for (std::size_t index = 0; index < correlationTables.size(); ++index) {
        m_correlations << new ResultTable;
        layout->addWidget(plainLabel({}, "muted"));
        layout->addWidget(m_correlations.last());
    }
    layout->addStretch();
    m_correlations.first()->setObjectName("agreementTable");
    auto *scroller = new QScrollArea;
    scroller->setWidget(content);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    content->setAutoFillBackground(false);
    scroller->viewport()->setAutoFillBackground(false);
    return scroller;
}

void StudyTables::showFigures()
{
    const std::shared_ptr figures = m_study.figures();
    if (!figures)
        return;
    for (int index = 0; index < m_correlations.size(); ++index) {
        ResultTable &view = *m_correlations[index];
        Table table = correlationTables[index](*figures);
        view.setAccessibleName(qs(table.title));
        static_cast<QLabel *>(view.parentWidget()->layout()->itemAt(2 * index)->widget())
            ->setText(qs(table.title));
        view.setTable(std::move(table));
        view.fitHeight(30);
    }
    m_leftOut->setTable(leftOutTable(*figures));
    m_tabs->setTabText(m_tabs->indexOf(m_leftOut), tr("Left out: %1").arg(figures->points.leftOut.size()));
    showMutants();
}

void StudyTables::showMutants()
{
    const CorrelationStudy &figures = *m_study.figures();
    m_shownSet = m_study.choice().set;
    Table table = mutantTable(figures, m_shownSet);
    addVerdicts(table, figures, m_shownSet, m_study.verdicts());
    const QHeaderView &header = *m_mutants->horizontalHeader();
    m_mutantOfRow = sortedRows(table, header.isSortIndicatorShown() ? header.sortIndicatorSection() : -1,
                               header.sortIndicatorOrder());
    Table sorted{table.title, table.columns};
    for (const int mutant : m_mutantOfRow)
        sorted.rows.push_back(table.rows[mutant]);
    m_mutants->setTable(std::move(sorted));
    m_heatMap->setPlot(heatMapPlot(figures, m_shownSet));
    showChoice();
}

void StudyTables::showChoice()
{
    const MutantStudy::Choice choice = m_study.choice();
    const auto row = int(std::ranges::find(m_mutantOfRow, choice.mutant) - m_mutantOfRow.begin());
    if (m_mutants->currentIndex().row() != row)
        m_mutants->setCurrentIndex(m_mutants->model()->index(row, 0));
    m_heatMap->setHighlighted(choice.classIndex == noClass ? -1 : choice.mutant, choice.classIndex);
}

} // namespace latentlens
