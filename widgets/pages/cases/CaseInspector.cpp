#include "widgets/pages/cases/CaseInspector.h"

#include "core/base/Text.h"
#include "core/fuzzing/review/CaseExport.h"
#include "widgets/common/ImageStrip.h"
#include "widgets/common/Picture.h"
#include "widgets/common/PredictionBars.h"
#include "widgets/pages/cases/ReviewActions.h"
#include "widgets/pages/cases/VerdictLooks.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

namespace latentlens {
namespace {

constexpr int mostSteps = 3;
constexpr int stepSide = 56;

QString similarityText(float similarity)
{
    return QString::number(similarity, 'f', 2);
}

/// A click leaves the keys with the gallery.
QPushButton *buttonFor(QAction *action)
{
    auto *button = new QPushButton(action->icon(),
                                   QString("%1 (%2)").arg(action->text(), action->shortcut().toString()));
    button->setFocusPolicy(Qt::TabFocus);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

} // namespace

struct CaseInspector::Pictures
{
    std::array<QImage, 3> compared;
    int largestChange = 0;
    QList<ImageStrip::Item> steps;
    QImage shrunk;
    QString problem;

    static Pictures read(const CampaignCases &data, const CampaignImages &images, int number)
    {
        const CornerCase &found = data.cases[number];
        const cv::Mat original = images.original(found.original);
        const cv::Mat changed = images.cornerCase(number);
        const Difference difference = differenceOf(original, changed);
        Pictures pictures{{toQImage(original), toQImage(changed), toQImage(difference.picture)},
                          difference.largest};
        for (cv::Mat image = original; const Step &step : found.recipe) {
            image = applyStep(image, step);
            pictures.steps.append({toQImage(image), tr("step %1").arg(pictures.steps.size() + 1),
                                   qs(describeRecipe({&step, 1}))});
        }
        if (const auto shrunk = data.shrunk.find(number); shrunk != data.shrunk.end())
            pictures.shrunk = toQImage(applyRecipe(original, shrunk->second.recipe));
        return pictures;
    }
};

CaseInspector::CaseInspector(Workspace &workspace, OpenCampaign &campaign, CaseList &list,
                             const ReviewActions &actions)
    : m_workspace(workspace)
    , m_campaign(campaign)
    , m_list(list)
    , m_content(new QWidget)
    , m_title(new ElidedLabel("heading"))
    , m_source(new ElidedLabel("muted"))
    , m_facts(wrappingLabel())
    , m_steps(new ImageStrip(mostSteps, stepSide))
    , m_recipe(wrappingLabel())
    , m_shrunkPicture(new Picture)
    , m_shrunk(wrappingLabel())
    , m_verdict(new ElidedLabel("muted"))
    , m_note(new QLineEdit)
{
    m_title->setObjectName("caseTitle");
    m_source->setObjectName("caseSource");
    m_facts->setObjectName("caseFacts");
    auto *facts = new QVBoxLayout(new QWidget);
    facts->setContentsMargins({});
    facts->addLayout(createComparison());
    facts->addWidget(m_facts);
    facts->addLayout(createRecipes(actions.action("shrinkCases")));
    facts->addStretch(1);
    auto *scroll = new QScrollArea;
    scroll->setFrameShape(NoFrame);
    scroll->setFocusPolicy(Qt::NoFocus);
    scroll->setWidgetResizable(true);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setWidget(facts->parentWidget());
    scroll->widget()->setAutoFillBackground(false);
    auto *layout = new QVBoxLayout(m_content);
    layout->setContentsMargins({});
    layout->setSpacing(Theme::grid / 2);
    layout->addLayout(row({m_title, toolButton(actions.action("sameOriginal"))}));
    layout->addWidget(m_source);
    layout->addWidget(scroll, 1);
    layout->addLayout(createVerdicts(actions));
    column()->addWidget(m_content);
    setMinimumWidth(340);

    connect(&list, &CaseList::currentChanged, this, &CaseInspector::follow);
    connect(&campaign, &OpenCampaign::casesChanged, this, &CaseInspector::follow);
    connect(&campaign, &OpenCampaign::reviewChanged, this, &CaseInspector::showJudgement);
    connect(&workspace.jobs(), &JobChannel::verbChanged, this, &CaseInspector::showShrunk);
    connect(&Theme::instance(), &Theme::changed, this, &CaseInspector::showFacts);
    connect(&actions, &ReviewActions::noteRequested, this, [this] { m_note->setFocus(); });
    connect(m_note, &QLineEdit::editingFinished, this, &CaseInspector::saveNote);
    connect(m_note, &QLineEdit::returnPressed, this, &CaseInspector::noteFinished);
    connect(&m_reader, &JobChannel::failed, this,
            [this](const Error &error) { showPictures({.problem = qs(error.what())}); });
    follow();
}

QLayout *CaseInspector::createComparison()
{
    auto *pictures = new QGridLayout;
    pictures->setSpacing(Theme::grid / 2);
    for (int place = 0; place < 3; ++place) {
        pictures->addWidget(m_pictures[place] = new Picture, 0, place);
        pictures->addWidget(m_captions[place] = new ElidedLabel("muted"), 1, place);
        pictures->setColumnStretch(place, 1);
        m_pictures[place]->setObjectName(
            std::array{"originalPicture", "casePicture", "differencePicture"}[place]);
        m_captions[place]->setAlignment(Qt::AlignCenter);
        m_captions[place]->setFont(Theme::smallFont());
    }
    m_captions[0]->setFullText(tr("Original"));
    m_captions[1]->setFullText(tr("Corner case"));
    m_pictures[2]->setToolTip(
        tr("Orange grew brighter, and blue darker. The largest change has the full colour."));
    auto *predictions = new QGridLayout;
    predictions->setHorizontalSpacing(2 * Theme::grid);
    predictions->setVerticalSpacing(2);
    for (int side = 0; side < 2; ++side) {
        predictions->addWidget(plainLabel(side == 0 ? tr("Original") : tr("Corner case"), "heading"), 0,
                               side);
        predictions->addWidget(m_predictions[side] = new PredictionBars, 1, side, Qt::AlignTop);
        predictions->setColumnStretch(side, 1);
    }
    auto *layout = new QVBoxLayout;
    layout->addLayout(pictures);
    layout->addLayout(predictions);
    return layout;
}

QLayout *CaseInspector::createRecipes(QAction *shrink)
{
    m_steps->setFixedWidth(mostSteps * (stepSide + 4));
    m_steps->setFocusPolicy(Qt::NoFocus);
    m_recipe->setObjectName("caseRecipe");
    m_shrunk->setObjectName("shrunkRecipe");
    m_shrunkPicture->setFixedSize(stepSide, stepSide);
    m_shrink = buttonFor(shrink);
    m_shrink->setToolTip(
        tr("Loads the model, and drops steps and lowers severities while the failure stays"));
    auto *layout = new QVBoxLayout;
    layout->setSpacing(Theme::grid / 2);
    for (const auto &[title, text, picture] :
         {std::tuple<QString, QLabel *, QWidget *>(tr("Recipe"), m_recipe, m_steps),
          {tr("Mildest change with the same wrong class"), m_shrunk, m_shrunkPicture}}) {
        text->setAlignment(Qt::AlignTop);
        QHBoxLayout *line = row({text, picture}, Theme::grid);
        line->setStretch(0, 1);
        line->setAlignment(picture, Qt::AlignTop);
        if (text == m_shrunk)
            line->insertWidget(0, m_shrink, 0, Qt::AlignTop);
        layout->addWidget(plainLabel(title, "heading"));
        layout->addLayout(line);
    }
    return layout;
}

QLayout *CaseInspector::createVerdicts(const ReviewActions &actions)
{
    auto *grid = new QGridLayout;
    grid->setSpacing(Theme::grid / 2);
    m_verdict->setObjectName("caseVerdict");
    grid->addWidget(m_verdict, 0, 0, 1, 2);
    for (int place = 0; place < std::ssize(verdictLooks); ++place) {
        QPushButton *button = m_verdictButtons[place] =
            buttonFor(actions.action("judge-" + qs(verdictNames()[int(verdictLooks[place].verdict)])));
        button->setCheckable(true);
        connect(button, &QPushButton::clicked, this, &CaseInspector::showJudgement);
        grid->addWidget(button, 1 + place / 2, place % 2);
    }
    m_note->setObjectName("caseNote");
    m_note->setAccessibleName(tr("Note"));
    m_note->setPlaceholderText(tr("Note (N)"));
    m_note->installEventFilter(this);
    grid->addWidget(m_note, 3, 0, 1, 2);
    return grid;
}

bool CaseInspector::eventFilter(QObject *, QEvent *event)
{
    if (event->type() != QEvent::KeyPress || static_cast<QKeyEvent *>(event)->key() != Qt::Key_Escape)
        return false;
    m_note->setModified(false);
    showJudgement();
    emit noteFinished();
    return true;
}

void CaseInspector::saveNote()
{
    if (!m_note->isModified())
        return;
    m_note->setModified(false);
    if (m_case >= 0 && m_campaign.data() && m_campaign.data()->campaign.id == m_campaignId)
        m_campaign.record(
            {ReviewStep::Kind::Note, CaseVerdict::None, m_note->text().trimmed().toStdString(), {m_case}});
}

void CaseInspector::follow()
{
    const std::int64_t id = m_campaign.data() ? m_campaign.data()->campaign.id : -1;
    if (id != m_campaignId || m_list.currentCase() != m_case)
        saveNote();
    m_campaignId = id;
    m_case = m_list.currentCase();
    m_content->setVisible(m_case >= 0);
    showFacts();
    showShrunk();
    showJudgement();
    readPictures();
}

void CaseInspector::showFacts()
{
    if (m_case < 0)
        return;
    const CampaignCases &data = *m_campaign.data();
    const CornerCase &found = data.cases[m_case];
    const Original &original = data.originals[found.original];
    const std::vector<std::string> &names = data.campaign.classNames;
    m_title->setFullText(tr("%1 taken for %2").arg(qs(names[found.label]), qs(names[found.prediction()])));
    m_source->setFullText(
        tr("Case %1, made of %2: %3").arg(QString::number(m_case), qs(original.set), qs(original.key)));
    const ClassColours colours = classColoursOf(m_workspace);
    for (int side = 0; side < 2; ++side) {
        QList<PredictionBars::Entry> entries;
        for (const ClassScore &score : side == 0 ? original.top : found.top)
            entries.append({qs(names[score.index]), colours.colour(score.index), score.probability});
        m_predictions[side]->setEntries(entries);
    }
    QStringList steps;
    for (const Step &step : found.recipe)
        steps << tr("%1. %2, severity %3")
                     .arg(steps.size() + 1)
                     .arg(infoOf(step.transformation).title)
                     .arg(int(step.severity));
    m_recipe->setText(steps.join('\n'));

    QString facts = tr("SSIM %1 to the original. ").arg(similarityText(found.similarity));
    if (const Validity validity = data.validity(m_case); validity == Validity::Unknown)
        facts += tr("Validity not checked.");
    else
        facts +=
            validity == Validity::Valid
                ? tr("Valid.")
                : tr("Invalid: it fails on %1.").arg(qs(join(data.failedChecks(m_case).names(), " and ")));
    m_facts->setText(facts);
}

void CaseInspector::showShrunk()
{
    if (m_case < 0)
        return;
    const CampaignCases &data = *m_campaign.data();
    const auto found = data.shrunk.find(m_case);
    const bool isShrunk = found != data.shrunk.end();
    m_shrink->setVisible(!isShrunk);
    m_shrunkPicture->setVisible(isShrunk);
    if (!isShrunk)
        return m_shrunk->setText(m_workspace.jobs().unfinished("shrink") > 0 ? tr("Shrinking…") : QString());
    const Variant &shrunk = found->second;
    if (shrunk.recipe == data.cases[m_case].recipe)
        return m_shrunk->setText(tr("The case itself: no milder recipe is taken for %1.")
                                     .arg(qs(data.campaign.classNames[shrunk.prediction()])));
    m_shrunk->setText(tr("%1\nTaken for %2 (%3), SSIM %4")
                          .arg(qs(describeRecipe(shrunk.recipe)),
                               qs(data.campaign.classNames[shrunk.prediction()]),
                               qs(formatValue(double(shrunk.top.front().probability), ValueFormat::Share)),
                               similarityText(shrunk.similarity)));
}

void CaseInspector::showJudgement()
{
    if (m_case < 0 || m_case != m_list.currentCase())
        return;
    const Judgement &judgement = m_campaign.judged().judgements[m_case];
    const std::size_t picked = m_list.pickedCases().size();
    const QString title = verdictTitle(judgement.verdict);
    m_verdict->setFullText(picked > 1 ? tr("%1 picked: they will be judged as a group").arg(picked)
                           : judgement.seen == Seen::Singly    ? tr("%1, seen singly").arg(title)
                           : judgement.seen == Seen::WithGroup ? tr("%1, judged with a group").arg(title)
                                                               : tr("No verdict yet"));
    for (int place = 0; place < std::ssize(verdictLooks); ++place)
        m_verdictButtons[place]->setChecked(verdictLooks[place].verdict == judgement.verdict);
    if (!m_note->isModified() && m_note->text() != qs(judgement.note))
        m_note->setText(qs(judgement.note));
}

void CaseInspector::readPictures()
{
    m_reader.abandon();
    if (m_case < 0)
        return;
    if (!m_campaign.images())
        return showPictures({.problem = m_campaign.problem() ? qs(m_campaign.problem()->what()) : QString()});
    m_reader.replace(
        {}, [this, data = m_campaign.data(), images = m_campaign.images(), number = m_case](Context &) {
            return [this, pictures = Pictures::read(*data, *images, number)] { showPictures(pictures); };
        });
}

void CaseInspector::showPictures(const Pictures &pictures)
{
    for (std::size_t place = 0; place < 3; ++place)
        m_pictures[place]->setImage(pictures.compared[place]);
    m_captions[2]->setFullText(pictures.largestChange > 0 ? tr("Difference, ±%1").arg(pictures.largestChange)
                                                          : tr("Difference"));
    m_steps->setItems(pictures.steps);
    m_shrunkPicture->setImage(pictures.shrunk);
    if (!pictures.problem.isEmpty())
        m_facts->setText(pictures.problem);
}

} // namespace latentlens
