#include "widgets/pages/cases/SeedChooser.h"

#include "core/base/Text.h"
#include "core/fuzzing/campaigns/ProblemSeeds.h"
#include "core/store/Campaigns.h"
#include "widgets/common/Controls.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

#include <QComboBox>
#include <QListWidget>

namespace latentlens {
namespace {

/// The same samples always get the same name, and no others do.
std::string nameFor(const Snapshot &snapshot, std::span<const int> points)
{
    Hasher hasher;
    for (const auto &[set, ids] : snapshot.study.idsOf(snapshot.samplesOf(points)))
        hasher.addField(set).addField(join(ids.keys, "\n")).add(std::as_bytes(std::span(ids.fingerprints)));
    return "seeds-" + hasher.finishHex().substr(0, 8);
}

} // namespace

SeedChooser::SeedChooser(Workspace &workspace)
    : m_snapshot(workspace.snapshot())
    , m_source(new QComboBox)
    , m_classes(new QListWidget)
    , m_count(wrappingLabel({}, "muted"))
{
    m_source->setObjectName("seedSource");
    m_source->setAccessibleName(tr("Seeds"));
    m_source->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_classes->setObjectName("seedClasses");
    m_classes->setAccessibleName(tr("Classes"));
    m_classes->setUniformItemSizes(true);
    m_classes->setMinimumHeight(96);
    m_classes->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_classes->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    m_count->setObjectName("seedCount");
    listSources(workspace);
    const ClassColours colours = classColoursOf(workspace);
    for (int index = 0; index < m_snapshot->study.classCount(); ++index)
        (new QListWidgetItem(colourChip(colours.colour(index)), {}, m_classes))->setCheckState(Qt::Unchecked);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    QHBoxLayout *top = row({plainLabel(tr("Seeds"), "heading"), m_source}, 8);
    top->setStretch(1, 1);
    layout->addLayout(top);
    layout->addWidget(m_classes, 1);
    layout->addWidget(m_count);

    connect(m_source, &QComboBox::currentIndexChanged, this, &SeedChooser::describeClasses);
    connect(m_classes, &QListWidget::itemChanged, this, &SeedChooser::findSeeds);
    describeClasses();
}

void SeedChooser::listSources(Workspace &workspace)
{
    const LoadedStudy &study = m_snapshot->study;
    int first = 0;
    for (int set = 0; set < study.setCount(); ++set) {
        // All of a campaign's cases are misclassified.
        if (study.sets[set].format == campaignFormat)
            continue;
        if (set == workspace.selection().focusSet() || (first == 0 && set > 0))
            first = int(m_sources.size());
        m_sources.push_back({tr("The set %1").arg(qs(study.sets[set].name)), "set", study.sets[set].name});
    }
    if (!workspace.selection().isEmpty()) {
        std::vector points = workspace.list().points();
        std::ranges::sort(points);
        const QString description = workspace.selection().description();
        const auto isSeed = [&](SampleRef sample) {
            return !m_snapshot->tableOf(sample).isMisclassified(sample.row);
        };
        if (std::ranges::any_of(m_snapshot->samplesOf(points), isSeed))
            first = int(m_sources.size());
        m_sources.push_back(
            {description.isEmpty() ? tr("The selection") : tr("The selection: %1").arg(description),
             "selection", nameFor(*m_snapshot, points), points, true});
    }
    if (const std::shared_ptr problem = workspace.selection().problem()) {
        std::vector<int> points;
        for (const SampleRef sample : samplesToAimAt(*problem, study))
            points.push_back(m_snapshot->firstPoint(sample.set) + sample.row);
        if (!points.empty()) {
            first = int(m_sources.size());
            m_sources.push_back(
                {tr("The problem: %1").arg(qs(problem->title)), "problem", problem->id, points});
        }
    }
    for (const auto &[mark, points] : workspace.marks().all())
        m_sources.push_back(
            {(mark.kind == MarkName::Kind::Tag ? tr("The tag %1") : tr("The saved selection %1"))
                 .arg(qs(mark.name)),
             "selection", mark.name, points});
    for (const Source &source : m_sources)
        m_source->addItem(source.title);
    m_source->setCurrentIndex(first);
}

std::vector<SampleRef> SeedChooser::samples() const
{
    const Source &source = m_sources[m_source->currentIndex()];
    if (source.parameter != "set")
        return m_snapshot->samplesOf(source.points);
    const int set = m_snapshot->study.setIndex(source.value);
    std::vector<SampleRef> all(m_snapshot->study.tables[set]->size());
    for (int index = 0; index < std::ssize(all); ++index)
        all[index] = {set, index};
    return all;
}

std::vector<int> SeedChooser::chosenClasses() const
{
    std::vector<int> chosen;
    for (int index = 0; index < m_classes->count(); ++index) {
        if (m_classes->item(index)->checkState() == Qt::Checked)
            chosen.push_back(index);
    }
    return chosen;
}

void SeedChooser::describeClasses()
{
    const LoadedStudy &study = m_snapshot->study;
    std::vector<int> counts(study.classCount());
    std::vector<int> right(study.classCount());
    for (const SampleRef sample : samples()) {
        const SampleTable &table = m_snapshot->tableOf(sample);
        if (const int label = table.labels[sample.row]; label != noClass) {
            ++counts[label];
            right[label] += table.prediction(sample.row) == label ? 1 : 0;
        }
    }
    {
        const QSignalBlocker quiet(m_classes);
        for (int index = 0; index < study.classCount(); ++index) {
            QListWidgetItem *item = m_classes->item(index);
            item->setText(
                tr("%1: %2 of %3 right")
                    .arg(qs(study.classNames[index]), qs(grouped(right[index])), qs(grouped(counts[index]))));
            if (counts[index] == 0)
                item->setCheckState(Qt::Unchecked);
            item->setHidden(counts[index] == 0);
        }
    }
    findSeeds();
}

void SeedChooser::findSeeds()
{
    const std::vector chosen = chosenClasses();
    m_seeds = samples();
    std::erase_if(m_seeds, [&](SampleRef sample) {
        const SampleTable &table = m_snapshot->tableOf(sample);
        const int label = table.labels[sample.row];
        return label == noClass || table.prediction(sample.row) != label ||
               (!chosen.empty() && !std::ranges::binary_search(chosen, label));
    });
    const QString count = qs(counted(std::ssize(m_seeds), "seed"));
    m_count->setText(m_seeds.empty() ? tr("No seed: the model classifies none of these correctly.")
                     : chosen.empty()
                         ? tr("%1. Tick classes to fuzz only those.").arg(count)
                         : tr("%1 in %2.").arg(count, qs(counted(std::ssize(chosen), "class", "classes"))));
    emit changed();
}

Arguments SeedChooser::arguments() const
{
    const Source &source = m_sources[m_source->currentIndex()];
    Arguments arguments;
    arguments.set(source.parameter, source.value);
    for (const int index : chosenClasses())
        arguments.add("class", m_snapshot->study.classNames[index]);
    return arguments;
}

std::optional<std::pair<MarkName, SampleIds>> SeedChooser::markToSave() const
{
    const Source &source = m_sources[m_source->currentIndex()];
    if (!source.isUnsaved)
        return std::nullopt;
    return std::pair(MarkName{MarkName::Kind::Selection, source.value}, m_snapshot->study.idsOf(samples()));
}

} // namespace latentlens
