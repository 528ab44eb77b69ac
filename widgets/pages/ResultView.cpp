#include "widgets/pages/ResultView.h"

#include "widgets/charts/PlotView.h"
#include "widgets/common/Banner.h"
#include "widgets/common/Controls.h"
#include "widgets/common/ImageSetView.h"
#include "widgets/common/ResultTable.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <QScrollArea>
#include <QSplitter>
#include <QTabWidget>

namespace latentlens {
namespace {

constexpr int scalarWidth = 140;
constexpr QSize leastPlot(320, 230);

/// In rows that are as even as they can be.
template <typename Widget>
void fillGrid(QGridLayout &grid, const QList<Widget *> &widgets, int mostColumns)
{
    const int count = std::max(int(widgets.size()), 1);
    const int rows = (count - 1) / std::max(mostColumns, 1) + 1;
    const int columns = (count - 1) / rows + 1;
    for (int index = 0; index < widgets.size(); ++index) {
        grid.removeWidget(widgets[index]);
        grid.addWidget(widgets[index], index / columns, index % columns);
    }
    for (int column = 0; column < grid.columnCount(); ++column)
        grid.setColumnStretch(column, column < columns ? 1 : 0);
}

QWidget *scalarTile(const Scalar &scalar)
{
    auto *tile = new QWidget;
    auto *layout = new QVBoxLayout(tile);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (const auto &[text, role] :
         {std::pair(scalar.label, "muted"), {formatValue(scalar.value, scalar.format), "heading"}}) {
        auto *label = new ElidedLabel(role);
        label->setFullText(qs(text));
        layout->addWidget(label);
    }
    return tile;
}

} // namespace

ResultView::ResultView()
    : m_warning(new Banner(true))
    , m_scalarGrid(new QGridLayout)
    , m_plotGrid(new QGridLayout(new QWidget))
    , m_splitter(new QSplitter(Qt::Vertical))
    , m_details(new QTabWidget)
{
    auto *figures = new Panel;
    figures->setObjectName("resultFigures");
    figures->column()->addLayout(m_scalarGrid);
    m_plotGrid->setContentsMargins({});
    auto *scroller = new QScrollArea;
    scroller->setWidget(m_plotGrid->parentWidget());
    scroller->widget()->setAutoFillBackground(false);
    scroller->viewport()->setAutoFillBackground(false);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    m_details->setObjectName("resultDetails");
    for (QWidget *content : std::initializer_list<QWidget *>{scroller, m_details}) {
        auto *panel = new Panel;
        panel->column()->addWidget(content);
        m_splitter->addWidget(panel);
    }
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setSizes({5500, 4500});
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(Theme::grid);
    m_warning->setObjectName("resultWarning");
    layout->addWidget(m_warning);
    layout->addWidget(figures);
    layout->addWidget(m_splitter, 1);
}

void ResultView::setResult(const Result &result)
{
    showWarnings(result);
    showScalars(result.scalars);
    Theme::setStyleProperty(m_scalarGrid->parentWidget(), "role",
                            result.ruleFailed ? "banner-error" : "panel");
    showPlots(result.plots);
    Result details{.tables = result.tables, .imageSets = result.imageSets};
    if (!result.notes.empty())
        details.tables.push_back(notesTable(result.notes));
    showDetails(details);
    arrangeGrids();
}

void ResultView::chooseRow(int table, int row)
{
    if (auto *view = qobject_cast<QTableView *>(m_details->widget(table))) {
        view->selectRow(row);
        // Before the page is laid out, the table does not know how many rows it shows.
        QMetaObject::invokeMethod(
            view, [view] { view->scrollTo(view->currentIndex()); }, Qt::QueuedConnection);
    }
}

void ResultView::showWarnings(const Result &result)
{
    std::vector<std::string> warnings;
    for (const Finding &note : result.notes) {
        if (note.severity == Finding::Severity::Warning)
            warnings.push_back(note.message);
    }
    if (warnings.empty())
        return m_warning->hide();
    const std::string more = warnings.size() > 1 ? " The tab Notes has further warnings." : "";
    m_warning->showFinding({.severity = Finding::Severity::Warning, .message = warnings.front() + more});
}

void ResultView::showScalars(const std::vector<Scalar> &scalars)
{
    qDeleteAll(std::exchange(m_scalars, {}));
    for (const Scalar &scalar : scalars)
        m_scalars.append(scalarTile(scalar));
    m_scalarGrid->parentWidget()->setVisible(!scalars.empty());
}

void ResultView::showPlots(const std::vector<Plot> &plots)
{
    while (m_plots.size() > std::ssize(plots))
        delete m_plots.takeLast();
    for (int plot = 0; plot < std::ssize(plots); ++plot) {
        if (plot == m_plots.size()) {
            m_plots.append(new PlotView);
            m_plots.last()->setMinimumHeight(leastPlot.height());
            connect(m_plots.last(), &PlotView::clicked, this,
                    [this, plot](int series, int index) { emit plotClicked(plot, series, index); });
        }
        m_plots[plot]->setPlot(plots[plot]);
    }
    m_splitter->widget(0)->setVisible(!plots.empty());
}

void ResultView::showDetails(const Result &result)
{
    const int chosen = m_details->currentIndex();
    while (m_details->count() > 0)
        delete m_details->widget(0);
    for (int set = 0; set < std::ssize(result.imageSets); ++set) {
        auto *view = new ImageSetView;
        view->setImages(result.imageSets[set]);
        connect(view, &QListWidget::currentRowChanged, this,
                [this, set](int entry) { entry < 0 ? void() : emit imageChosen(set, entry); });
        m_details->addTab(view, plainCaption(qs(result.imageSets[set].title)));
    }
    for (int table = 0; table < std::ssize(result.tables); ++table) {
        auto *view = new ResultTable;
        view->setTable(result.tables[table]);
        view->resizeColumnToContents(0);
        connect(view->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this, table](const QModelIndex &index) {
                    index.isValid() ? emit rowChosen(table, index.row()) : void();
                });
        m_details->addTab(view, plainCaption(qs(result.tables[table].title)));
    }
    m_details->setCurrentIndex(chosen);
    m_splitter->widget(1)->setVisible(m_details->count() > 0);
}

void ResultView::arrangeGrids()
{
    fillGrid(*m_scalarGrid, m_scalars, width() / scalarWidth);
    fillGrid(*m_plotGrid, m_plots, width() / leastPlot.width());
}

void ResultView::resizeEvent(QResizeEvent *)
{
    arrangeGrids();
}

} // namespace latentlens
