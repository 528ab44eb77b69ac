#include "widgets/pages/latent/ProjectionBar.h"

#include "widgets/common/Controls.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/space/Graphics.h"
#include "widgets/state/Strings.h"

#include <QAbstractItemView>
#include <QComboBox>

namespace latentlens {
namespace {

QComboBox *createBox(const QString &name, const QString &purpose, const QStringList &entries)
{
    auto *box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(purpose);
    box->setToolTip(purpose);
    box->addItems(entries);
    return box;
}

} // namespace

ProjectionBar::ProjectionBar(Workspace &workspace)
    : m_workspace(workspace)
    , m_space(createBox("space",
                        tr("Vector space: the latent one, or the features that feed the last dense layer"),
                        {tr("Latent"), tr("Features")}))
    , m_method(createBox("projection", tr("Projection"), {"PCA", "LDA", "UMAP", tr("Boundary")}))
    , m_dimensions(createBox("dimensions", tr("Dimensions"), {"3D", "2D"}))
    , m_first(createBox("firstClass", tr("First class"), {}))
    , m_second(createBox("secondClass", tr("Second class"), {}))
    , m_boundaryRow(new QWidget)
{
    const QStringList purposes{tr("Keeps the most variance"), tr("Separates the classes best"),
                               tr("Keeps neighbourhoods; takes longer"),
                               tr("A plane through two centroids, with their boundary")};
    for (int index = 0; index < purposes.size(); ++index)
        m_method->setItemData(index, purposes[index], Qt::ToolTipRole);
    setLayout(row({m_space, m_method, m_dimensions}));
    m_boundaryRow->setLayout(row(
        {plainLabel(tr("Between"), "muted"), m_first, plainLabel(tr("and"), "muted"), m_second, nullptr}, 8));
    m_boundaryRow->hide();
    for (QComboBox *box : {m_first, m_second}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(30);
        box->view()->setTextElideMode(Qt::ElideMiddle);
    }
    connect(m_method, &QComboBox::activated, this, &ProjectionBar::chooseMethod);
    for (QComboBox *box : {m_space, m_dimensions, m_first, m_second})
        connect(box, &QComboBox::activated, this, &ProjectionBar::request);
    connect(&workspace, &Workspace::snapshotChanged, this, &ProjectionBar::showWanted);
    connect(&workspace, &Workspace::layoutChanged, this, &ProjectionBar::showWanted);
}

void ProjectionBar::showWanted()
{
    if (!m_workspace.snapshot())
        return;
    if (std::exchange(m_classNames, m_workspace.snapshot()->study.classNames) != m_classNames) {
        QStringList names;
        for (const std::string &name : m_classNames)
            names << qs(name);
        for (QComboBox *box : {m_first, m_second}) {
            box->clear();
            box->addItems(names);
        }
    }
    const LayoutRequest wanted = m_workspace.wantedLayout();
    m_space->setCurrentIndex(wanted.ofFeatures);
    m_space->setVisible(!m_workspace.snapshot()->study.model.empty());
    m_method->setCurrentIndex(int(wanted.method));
    m_dimensions->setCurrentIndex(3 - wanted.dimensions);
    m_first->setCurrentIndex(std::min(wanted.firstClass, m_first->count() - 1));
    m_second->setCurrentIndex(std::min(wanted.secondClass, m_second->count() - 1));
    m_boundaryRow->setVisible(wanted.method == LayoutRequest::Method::Boundary);
    if (!openGlProblem().isEmpty()) {
        m_dimensions->setCurrentIndex(1);
        m_dimensions->setEnabled(false);
        request();
    }
}

/// A boundary starts between the class in focus and its rival.
void ProjectionBar::chooseMethod()
{
    const int focus = m_workspace.selection().focusClass();
    if (m_method->currentIndex() == int(LayoutRequest::Method::Boundary) && focus != noClass) {
        const int set = m_workspace.selection().focusSet();
        const int rival = m_workspace.snapshot()->scores.sets[set].dispersion.perClass[focus].rival;
        m_first->setCurrentIndex(focus);
        m_second->setCurrentIndex(rival != noClass ? rival : (focus + 1) % m_second->count());
    }
    request();
}

void ProjectionBar::request()
{
    const auto method = LayoutRequest::Method(m_method->currentIndex());
    m_boundaryRow->setVisible(method == LayoutRequest::Method::Boundary);
    m_workspace.setLayout({method, 3 - m_dimensions->currentIndex(), m_first->currentIndex(),
                           m_second->currentIndex(), m_space->currentIndex() == 1});
}

} // namespace latentlens
