#include "widgets/pages/import/ImportPreview.h"

#include "widgets/common/Banner.h"
#include "widgets/common/EmptyState.h"
#include "widgets/common/ResultTable.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <QFormLayout>
#include <QHeaderView>

namespace latentlens {
namespace {

void addTable(QVBoxLayout &layout, const Table &table, const QString &name)
{
    if (table.rows.empty())
        return;
    auto *view = new ResultTable;
    view->setObjectName(name);
    layout.addWidget(wrappingLabel(qs(table.title), "heading"));
    layout.addWidget(view);
    view->setTable(table);
    view->fitHeight(10);
}

QFormLayout *factsOf(const std::vector<Scalar> &facts)
{
    auto *form = new QFormLayout;
    form->setVerticalSpacing(2);
    for (const Scalar &fact : facts)
        form->addRow(plainLabel(qs(fact.label), "muted"),
                     wrappingLabel(qs(formatValue(fact.value, fact.format))));
    return form;
}

} // namespace

ImportPreview::ImportPreview()
{
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void ImportPreview::setPage(QWidget *page)
{
    if (QWidget *old = takeWidget())
        old->deleteLater();
    setWidget(page);
    page->setAutoFillBackground(false);
}

void ImportPreview::showHint(const QString &hint)
{
    auto *empty = new EmptyState;
    empty->setMessage(hint);
    setPage(empty);
}

void ImportPreview::showCheck(const ImportCheck &check)
{
    auto *page = new QWidget;
    auto *layout = new QVBoxLayout(page);
    layout->setContentsMargins(0, 0, Theme::grid, 0);
    layout->setSpacing(Theme::grid);
    const auto addBanner = [&] {
        auto *banner = new Banner(false);
        layout->addWidget(banner);
        connect(banner, &Banner::fixRequested, this, &ImportPreview::fixRequested);
        return banner;
    };
    const auto addFindings = [&](Finding::Severity severity) {
        for (const Finding &finding : check.findings) {
            if (finding.severity == severity && !(check.error && check.error->cause() == finding.message))
                addBanner()->showFinding(finding);
        }
    };
    if (check.error)
        addBanner()->showError(*check.error);
    addFindings(Finding::Severity::Warning);
    layout->addLayout(factsOf(check.facts));
    if (!check.modelView.isEmpty()) {
        auto *strip = new ImageStrip(modelViewCount, 64);
        strip->setItems(check.modelView);
        layout->addWidget(plainLabel(tr("What the model will see, before normalising"), "heading"));
        layout->addWidget(strip);
    }
    addTable(*layout, check.skipped, "skipped");
    addTable(*layout, check.classes, "classMap");
    addFindings(Finding::Severity::Note);
    layout->addStretch();
    setPage(page);
}

} // namespace latentlens
