#include "widgets/pages/cases/GroupPanel.h"

#include "core/base/Text.h"
#include "core/fuzzing/campaigns/Forecast.h"
#include "core/fuzzing/review/Audit.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/cases/GroupList.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>

namespace latentlens {
namespace {

constexpr std::size_t mostMenuEntries = 25;

} // namespace

GroupPanel::GroupPanel(OpenCampaign &campaign, CaseList &list)
    : m_campaign(campaign)
    , m_list(list)
    , m_grouping(new QComboBox)
    , m_chips(new QVBoxLayout)
    , m_progress(wrappingLabel({}, "muted"))
{
    auto *filter = new QPushButton(themedIcon("filter"), tr("Filter"));
    filter->setObjectName("addCaseFilter");
    filter->setFocusPolicy(Qt::TabFocus);
    filter->setStyleSheet("padding-right: 20px");
    filter->setMenu(new QMenu(filter));
    for (const FacetInfo &info : facets()) {
        m_grouping->addItem(info.title);
        QMenu *menu = filter->menu()->addMenu(info.title);
        menu->setObjectName(QString("filter-") + info.name);
        connect(menu, &QMenu::aboutToShow, this,
                [this, menu, facet = info.facet] { fillFacetMenu(*menu, facet); });
    }
    m_grouping->setObjectName("groupCasesBy");
    m_grouping->setAccessibleName(tr("Group by"));
    m_grouping->setMaxVisibleItems(int(facets().size()));
    m_progress->setObjectName("reviewProgress");
    m_progress->setFont(Theme::smallFont());
    column()->addLayout(row({plainLabel(tr("Groups"), "heading"), nullptr, filter}));
    column()->addLayout(m_chips);
    column()->addWidget(m_grouping);
    column()->addWidget(new GroupList(campaign, list), 1);
    auto *outlook = wrappingLabel({}, "muted");
    outlook->setObjectName("campaignOutlook");
    outlook->setFont(Theme::smallFont());
    outlook->setToolTip(tr("A kind is a true class, a predicted class and the last transformation."));
    column()->addWidget(m_progress);
    column()->addWidget(outlook);

    connect(m_grouping, &QComboBox::activated, this, [this](int index) {
        m_list.changeQuery([&](CaseList::Query &query) {
            query.grouping = Facet(index);
            query.group.reset();
        });
    });
    connect(&campaign, &OpenCampaign::casesChanged, this, [&campaign, outlook] {
        outlook->setText(campaign.data() ? qs(failureKindsOf(*campaign.data()).sentence()) : QString());
    });
    connect(&list, &CaseList::groupsChanged, this, &GroupPanel::showQuery);
    connect(&campaign, &OpenCampaign::reviewChanged, this, &GroupPanel::showProgress);
}

void GroupPanel::fillFacetMenu(QMenu &menu, Facet facet)
{
    menu.clear();
    if (!m_campaign.data())
        return;
    const JudgedCases judged = m_campaign.judged();
    CaseFilter others = m_list.query().filter;
    others.erase(facet);
    const std::vector groups = groupCases(judged, matchingCases(judged, others, CaseOrder::Found), facet);
    for (const CaseGroup &group : std::span(groups).first(std::min(groups.size(), mostMenuEntries))) {
        const QString title = plainCaption(qs(groupTitle(judged.data, facet, group.key)).simplified());
        menu.addAction(title + '\t' + qs(grouped(std::ssize(group.cases))), this,
                       [this, facet, key = group.key, id = judged.data.campaign.id] {
                           if (m_campaign.data() && m_campaign.data()->campaign.id == id)
                               m_list.changeQuery([&](CaseList::Query &query) { query.filter[facet] = key; });
                       });
    }
    if (groups.size() > mostMenuEntries)
        menu.addAction(tr("For the others, group by this and double-click one"))->setEnabled(false);
}

void GroupPanel::showQuery()
{
    const CaseList::Query &query = m_list.query();
    m_grouping->setCurrentIndex(int(query.grouping));
    showProgress();
    if (std::exchange(m_shownFilter, query.filter) == query.filter)
        return;
    while (const std::unique_ptr<QLayoutItem> item{m_chips->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const auto &[facet, key] : query.filter) {
        auto *chip = new Panel("card", 0);
        auto *title = new ElidedLabel;
        title->setFullText(qs(describeFilter(*m_campaign.data(), {{facet, key}})));
        title->setContentsMargins(Theme::grid, 0, 0, 0);
        QAction *drop =
            createAction(chip, QString("dropFilter-") + infoOf(facet).name, "close", tr("Drop this filter"));
        connect(drop, &QAction::triggered, this, [this, facet] {
            m_list.changeQuery([&](CaseList::Query &changed) { changed.filter.erase(facet); });
        });
        chip->column()->addLayout(row({title, toolButton(drop)}));
        m_chips->addWidget(chip);
    }
}

void GroupPanel::showProgress()
{
    if (!m_campaign.data())
        return;
    const VerdictTally tally = tallyVerdicts(m_campaign.judged().judgements, m_list.matching());
    m_progress->setText(tr("%1 seen singly, %2 judged with a group, %3 not seen")
                            .arg(qs(grouped(tally.of(Seen::Singly))), qs(grouped(tally.of(Seen::WithGroup))),
                                 qs(grouped(tally.of(Seen::No)))));
}

} // namespace latentlens
