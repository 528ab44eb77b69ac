#include "plugins/relations/Details.h"
#include "widgets/charts/PlotView.h"
#include "widgets/common/Controls.h"
#include "widgets/common/ResultTable.h"
#include "widgets/pages/AnalysisPage.h"
#include "widgets/pages/PluginPage.h"
#include "widgets/pages/ResultView.h"
#include "widgets/state/Strings.h"

#include <QBoxLayout>

namespace latentlens::relations {
namespace {

/// The usual page, with the chosen relation's matrix and outputs beside it.
class RelationsPage : public AnalysisPage
{
public:
    RelationsPage(Workspace &workspace, const Analysis &analysis)
        : AnalysisPage(workspace, analysis)
    {
        m_title->setObjectName("relationTitle");
        m_matrix->setObjectName("relationMatrix");
        m_outputs->setObjectName("relationOutputs");
        m_side->column()->addWidget(m_title);
        m_side->column()->addWidget(m_matrix, 3);
        m_side->column()->addWidget(m_outputs, 2);
        m_side->setMinimumWidth(440);
        addBesideResult(m_side);
        connect(this, &AnalysisPage::resultChanged, this, &RelationsPage::readResult);
        connect(&resultView(), &ResultView::rowChosen, this, [this](int table, int row) {
            if (table == 0)
                showRelation(row);
        });
        connect(&resultView(), &ResultView::plotClicked, this, [this](int plot, int series, int index) {
            if (series == relationSeries(plot))
                resultView().chooseRow(0, index);
        });
    }

private:
    /// Each plot's last series has a point for each relation.
    int relationSeries(int plot) const { return int(result()->plots[plot].series.size()) - 1; }

    void readResult()
    {
        m_details = Details(result() ? result()->json : "");
        m_side->setVisible(m_details.count() > 0);
        if (m_details.count() > 0)
            resultView().chooseRow(0, m_details.mostTelling());
    }

    void showRelation(int index)
    {
        if (index >= m_details.count())
            return;
        Detail detail = m_details.at(index);
        m_title->setFullText(QString("%1. %2").arg(index + 1).arg(qs(detail.text)));
        m_matrix->setPlot(std::move(detail.matrix));
        m_outputs->setPlot(std::move(detail.outputs));
        for (int plot = 0; plot < std::ssize(result()->plots); ++plot)
            resultView().plotView(plot).setHighlighted(relationSeries(plot), index);
    }

    Details m_details;
    Panel *m_side = new Panel;
    ElidedLabel *m_title = new ElidedLabel("heading");
    PlotView *m_matrix = new PlotView;
    PlotView *m_outputs = new PlotView;
};

} // namespace
} // namespace latentlens::relations

LATENTLENS_PANEL(latentlens::relations::RelationsPage)
