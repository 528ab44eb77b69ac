#include "widgets/pages/release/GateDialog.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/release/gate/Gate.h"
#include "core/verbs/Verbs.h"
#include "widgets/common/Banner.h"
#include "widgets/common/ParameterForm.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"
#include "widgets/state/Workspace.h"

#include <QFontDatabase>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTextBlock>

namespace latentlens {
namespace {

Parameters shownParameters()
{
    Parameters shown = findAnalysis("check").parameters();
    std::erase_if(shown, [](const Parameter &parameter) {
        return parameter.name == "draft" || parameter.name == "project" || parameter.group == "Machine";
    });
    return shown;
}

/// Tints that line, or none.
void markLine(QPlainTextEdit &editor, std::optional<std::int64_t> line)
{
    QList<QTextEdit::ExtraSelection> marks;
    if (const QTextBlock block = editor.document()->findBlockByNumber(int(line.value_or(0)) - 1);
        block.isValid()) {
        QTextCharFormat format;
        format.setBackground(Theme::colour(Theme::Role::Danger, 0.2));
        format.setProperty(QTextFormat::FullWidthSelection, true);
        marks.append({QTextCursor(block), format});
    }
    editor.setExtraSelections(marks);
}

} // namespace

GateDialog::GateDialog(Workspace &workspace, const Arguments &start, QWidget *parent)
    : AnalysisDialog(findAnalysis("check"), shownParameters(), start, parent)
    , m_workspace(workspace)
    , m_editor(new QPlainTextEdit)
    , m_state(plainLabel({}, "muted"))
    , m_problem(new Banner(false))
{
    m_editor->setObjectName("rulesEditor");
    m_editor->setAccessibleName(tr("Rules"));
    m_editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_editor->setTabChangesFocus(true);
    m_problem->setObjectName("rulesProblem");
    auto *draft = new QPushButton(tr("Draft from this project"));
    draft->setAutoDefault(false);
    auto *panel = new Panel("panel", 2 * Theme::grid);
    panel->setMinimumSize(640, 480);
    panel->column()->addLayout(
        row({plainLabel(tr("Rules"), "heading"), m_state, nullptr, draft}, Theme::grid));
    panel->column()->addWidget(m_editor, 1);
    panel->column()->addWidget(m_problem);
    addBesideForm(panel);
    runButton().setText(tr("Save and check"));
    runButton().setEnabled(false);

    connect(draft, &QPushButton::clicked, this, [this] { load(true); });
    connect(m_editor, &QPlainTextEdit::textChanged, this, &GateDialog::validate);
    connect(&form(), &ParameterForm::changed, this, &GateDialog::followFile);
    connect(&m_reader, &JobChannel::failed, this,
            [this](const Error &error) { m_problem->showError(error); });
    followFile();
}

void GateDialog::followFile()
{
    if (const std::filesystem::path file = arguments().text("rules"); std::exchange(m_file, file) == file)
        return;
    if (std::error_code ignored; std::filesystem::is_regular_file(m_file, ignored))
        load(false);
    else if (m_editor->document()->isEmpty())
        load(true);
    else
        validate();
}

void GateDialog::load(bool asDraft)
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    if (asDraft && (!snapshot || snapshot->isPartial))
        return;
    runButton().setEnabled(false);
    m_reader.replace(
        {}, [this, asDraft, snapshot, project = m_workspace.project(), file = m_file](Context &context) {
            return [this, asDraft,
                    text = qs(asDraft ? draftRules({.project = project, .study = snapshot->study}, context)
                                      : readRulesText(file))] {
                // As an edit, so that Ctrl+Z brings back what was there.
                m_editor->selectAll();
                m_editor->insertPlainText(text);
                m_editor->moveCursor(QTextCursor::Start);
                m_editor->document()->setModified(asDraft);
                m_loadedText = m_editor->toPlainText();
                validate();
                if (const auto marks = m_editor->extraSelections(); !marks.isEmpty()) {
                    m_editor->setTextCursor(marks.first().cursor);
                    m_editor->centerCursor();
                }
            };
        });
}

void GateDialog::validate()
{
    try {
        const QString count =
            qs(counted(std::ssize(parseRules(m_editor->toPlainText().toStdString(), {})), "rule"));
        std::error_code ignored;
        m_state->setText(std::filesystem::exists(m_file, ignored)
                             ? count
                             : tr("%1, for a file that does not exist yet").arg(count));
        m_problem->hide();
        markLine(*m_editor, std::nullopt);
        runButton().setEnabled(true);
    } catch (const Error &error) {
        m_state->clear();
        m_problem->showError(error);
        markLine(*m_editor, lineOf(error));
        runButton().setEnabled(false);
    }
}

void GateDialog::accept()
{
    try {
        if (std::error_code ignored; !m_file.empty() && (m_editor->document()->isModified() ||
                                                         !std::filesystem::exists(m_file, ignored))) {
            // A file of another kind that was chosen by mistake must not be replaced.
            if (std::filesystem::exists(m_file, ignored) && m_file.extension() != ".toml")
                parseRules(readRulesText(m_file), m_file);
            // An editor writes over what it has read, but only over rules.
            std::optional<WritePermit> permit;
            if (std::filesystem::exists(m_file, ignored))
                permit.emplace(m_file);
            writeFile(m_file, m_editor->toPlainText().toStdString());
        }
    } catch (const Error &error) {
        return m_problem->showError(error);
    }
    AnalysisDialog::accept();
}

void GateDialog::reject()
{
    if (m_editor->toPlainText() == m_loadedText ||
        QMessageBox::question(this, windowTitle(), tr("Discard your changes to the rules?"),
                              QMessageBox::Discard | QMessageBox::Cancel) == QMessageBox::Discard)
        AnalysisDialog::reject();
}

} // namespace latentlens
