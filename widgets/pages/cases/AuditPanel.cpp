#include "widgets/pages/cases/AuditPanel.h"

#include "core/base/Text.h"
#include "core/fuzzing/review/Audit.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <QDialog>
#include <QFormLayout>
#include <QPushButton>
#include <QSpinBox>

namespace latentlens {
namespace {

constexpr int usualSize = 200;

QString percent(double share)
{
    return QString::number(100 * share, 'f', 1) + '%';
}

QSpinBox *numberBox(const char *name, int least, int most, int value)
{
    auto *box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(least, most);
    box->setValue(value);
    return box;
}

} // namespace

AuditPanel::AuditPanel(OpenCampaign &campaign, CaseList &list)
    : m_campaign(campaign)
    , m_list(list)
    , m_share(wrappingLabel())
    , m_details(wrappingLabel({}, "muted"))
    , m_draw(new QPushButton(tr("Draw…")))
    , m_review(new QPushButton(tr("Review")))
{
    m_share->setObjectName("auditShare");
    m_details->setObjectName("auditDetails");
    m_details->setFont(Theme::smallFont());
    m_draw->setObjectName("drawAudit");
    m_review->setObjectName("reviewAudit");
    m_review->setCheckable(true);
    m_review->setToolTip(tr("Lists the sample in the order of its draw"));
    for (QPushButton *button : {m_draw, m_review})
        button->setFocusPolicy(Qt::TabFocus);
    column()->addLayout(row({plainLabel(tr("Audit"), "heading"), nullptr, m_draw, m_review}));
    column()->addWidget(m_share);
    column()->addWidget(m_details);

    connect(m_draw, &QPushButton::clicked, this, &AuditPanel::askAndDraw);
    connect(m_review, &QPushButton::clicked, this,
            [this](bool on) { m_list.changeQuery([on](CaseList::Query &query) { query.listsAudit = on; }); });
    connect(&list, &CaseList::groupsChanged, this, &AuditPanel::showEstimate);
    connect(&campaign, &OpenCampaign::reviewChanged, this, &AuditPanel::showEstimate);
    showEstimate();
}

void AuditPanel::askAndDraw()
{
    const CaseFilter filter = m_list.query().whole();
    const std::vector population = matchingCases(m_campaign.judged(), filter, CaseOrder::Found);
    if (population.empty())
        return;
    const std::string scope = describeFilter(*m_campaign.data(), filter);
    const std::optional<AuditSample> &earlier = m_campaign.audit();
    constexpr int largestSeed = std::numeric_limits<int>::max();
    QSpinBox *size =
        numberBox("auditSize", 1, int(population.size()), earlier ? int(earlier->cases.size()) : usualSize);
    QSpinBox *seed = numberBox("auditSeed", 0, largestSeed,
                               earlier ? int(std::min<std::uint64_t>(earlier->seed, largestSeed)) : 0);
    auto *cancel = new QPushButton(tr("Cancel"));
    auto *draw = new QPushButton(tr("Draw"));
    draw->setProperty("primary", true);
    auto *dialog = new QDialog(window());
    dialog->setObjectName("auditDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Draw an audit sample"));
    dialog->setMinimumWidth(400);
    auto *form = new QFormLayout(dialog);
    form->addRow(
        wrappingLabel(tr("From %1 (%2).").arg(qs(counted(std::ssize(population), "case")), qs(scope))));
    form->addRow(tr("Size"), size);
    form->addRow(tr("Seed"), seed);
    form->addRow(
        wrappingLabel(tr("100 cases give the share to within 10 points, and 400 to within 5. The same "
                         "seed with a larger size extends the sample. Verdicts stay."),
                      "muted"));
    form->addRow(row({nullptr, cancel, draw}, Theme::grid));
    draw->setDefault(true);
    connect(cancel, &QPushButton::clicked, dialog, &QDialog::reject);
    connect(draw, &QPushButton::clicked, dialog, &QDialog::accept);
    connect(dialog, &QDialog::accepted, this, [=, this, id = m_campaign.data()->campaign.id] {
        if (!m_campaign.data() || m_campaign.data()->campaign.id != id)
            return;
        m_campaign.setAudit(drawAudit(population, size->value(), seed->value(), scope));
        m_list.changeQuery([](CaseList::Query &query) { query.listsAudit = true; });
    });
    dialog->open();
}

void AuditPanel::showEstimate()
{
    const std::optional<AuditSample> &sample = m_campaign.audit();
    m_draw->setEnabled(!m_list.matching().empty());
    m_review->setVisible(sample.has_value());
    m_review->setChecked(m_list.query().listsAudit);
    if (!sample || !m_campaign.data()) {
        m_share->hide();
        return m_details->setText(
            tr("Judge a random sample to learn the share of real failures, with its interval."));
    }
    const AuditEstimate estimate = estimateAudit(*sample, m_campaign.judged().judgements);
    m_share->show();
    m_share->setText(estimate.counted.total == 0 ? tr("No estimate yet\nJudge the sample in its order.")
                                                 : tr("%1 are real failures\n95% interval: %2 to %3")
                                                       .arg(percent(estimate.share), percent(estimate.lower),
                                                            percent(estimate.upper)));
    m_details->setText(qs(describeAudit(*sample, m_campaign.judged().judgements)));
}

} // namespace latentlens
