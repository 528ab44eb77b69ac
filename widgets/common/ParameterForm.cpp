#include "widgets/common/ParameterForm.h"

#include "widgets/common/Controls.h"
#include "widgets/common/Theme.h"
#include "widgets/state/Strings.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace latentlens {
namespace {

using Field = ParameterForm::Field;
using Notify = std::function<void()>;

QStringList unlessEmpty(const QString &text)
{
    return text.trimmed().isEmpty() ? QStringList() : QStringList{text.trimmed()};
}

Field flagField(const Parameter &parameter, const Notify &notify)
{
    auto *box = new QCheckBox(qs(parameter.label));
    QObject::connect(box, &QCheckBox::toggled, box, notify);
    return {box, [box] { return unlessEmpty(box->isChecked() ? "true" : ""); },
            [box](const QStringList &values) { box->setChecked(values.value(0) == "true"); }};
}

Field choiceField(const Parameter &parameter, const Notify &notify)
{
    auto *box = new QComboBox;
    const auto titleOf = [&](const std::string &choice) {
        const std::size_t index = std::ranges::find(parameter.choices, choice) - parameter.choices.begin();
        return qs(index < parameter.choiceTitles.size() ? parameter.choiceTitles[index] : choice);
    };
    box->addItem(parameter.defaultValue.empty() ? ParameterForm::tr("not set")
                                                : titleOf(parameter.defaultValue),
                 QString());
    for (const std::string &choice : parameter.choices) {
        if (choice != parameter.defaultValue)
            box->addItem(titleOf(choice), qs(choice));
    }
    QObject::connect(box, &QComboBox::currentIndexChanged, box, notify);
    return {box, [box] { return unlessEmpty(box->currentData().toString()); },
            [box](const QStringList &values) {
                box->setCurrentIndex(std::max(0, box->findData(values.value(0))));
            }};
}

Field choicesField(const Parameter &parameter, const Notify &notify)
{
    auto *holder = new QWidget;
    auto *grid = new QGridLayout(holder);
    grid->setContentsMargins({});
    QList<QCheckBox *> boxes;
    for (const std::string &choice : parameter.choices) {
        auto *box =
            new QCheckBox(qs(parameter.choiceTitles.empty() ? choice : parameter.choiceTitles[boxes.size()]));
        box->setObjectName(qs(choice));
        grid->addWidget(box, int(boxes.size()), 0);
        QObject::connect(box, &QCheckBox::toggled, box, notify);
        boxes << box;
    }
    const auto read = [boxes] {
        QStringList chosen;
        for (const QCheckBox *box : boxes)
            chosen << unlessEmpty(box->isChecked() ? box->objectName() : "");
        return unlessEmpty(chosen.join(','));
    };
    const auto write = [boxes](const QStringList &values) {
        for (QCheckBox *box : boxes)
            box->setChecked(values.value(0).split(',').contains(box->objectName()));
    };
    return {holder, read, write};
}

Field editorField(QWidget *widget, QLineEdit *edit, const Parameter &parameter, const Notify &notify)
{
    const bool isSize = parameter.type == Parameter::Type::Size;
    const bool hasPattern = parameter.type == Parameter::Type::Numbers;
    edit->setPlaceholderText(isSize ? "WxH"
                                    : qs(hasPattern ? parameter.placeholder : parameter.defaultValue));
    QObject::connect(edit, &QLineEdit::textChanged, edit, notify);
    return {widget, [edit] { return unlessEmpty(edit->text()); },
            [edit](const QStringList &values) { edit->setText(values.value(0)); }};
}

/// Buttons that ask for a file or a folder.
QList<QWidget *> browseButtons(QWidget *parent, const QString &title,
                               const std::function<void(const QString &)> &take)
{
    QList<QWidget *> buttons;
    for (const bool wantsFolder : {false, true}) {
        QAction *action = createAction(parent, {}, wantsFolder ? "folder" : "open",
                                       wantsFolder ? ParameterForm::tr("Choose a folder")
                                                   : ParameterForm::tr("Choose a file"));
        QObject::connect(action, &QAction::triggered, parent, [=] {
            const QString path = wantsFolder ? QFileDialog::getExistingDirectory(parent, title)
                                             : QFileDialog::getOpenFileName(parent, title);
            if (!path.isEmpty())
                take(path);
        });
        buttons << toolButton(action);
    }
    return buttons;
}

QWidget *besideButtons(QWidget *holder, QWidget *editor, const QList<QWidget *> &buttons)
{
    QHBoxLayout *line = row({editor}, 0);
    for (QWidget *button : buttons)
        line->addWidget(button, 0, Qt::AlignTop);
    holder->setLayout(line);
    holder->setFocusProxy(editor);
    holder->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    // A drop goes to the dialog, which knows what each path is.
    editor->setAcceptDrops(false);
    return holder;
}

Field pathField(const Parameter &parameter, const Notify &notify)
{
    auto *holder = new QWidget;
    auto *edit = new QLineEdit;
    if (parameter.isOutputFile) {
        QAction *action = createAction(holder, {}, "open", ParameterForm::tr("Save as"));
        QObject::connect(action, &QAction::triggered, holder, [holder, edit, title = qs(parameter.label)] {
            if (const QString path = QFileDialog::getSaveFileName(holder, title, edit->text());
                !path.isEmpty())
                edit->setText(path);
        });
        return editorField(besideButtons(holder, edit, {toolButton(action)}), edit, parameter, notify);
    }
    QList<QWidget *> buttons =
        browseButtons(holder, qs(parameter.label), [edit](const QString &path) { edit->setText(path); });
    if (parameter.placeholder == "DIR")
        delete buttons.takeFirst();
    return editorField(besideButtons(holder, edit, buttons), edit, parameter, notify);
}

Field linesField(const Parameter &parameter, const Notify &notify)
{
    auto *holder = new QWidget;
    auto *edit = new QPlainTextEdit;
    edit->setTabChangesFocus(true);
    edit->setLineWrapMode(QPlainTextEdit::NoWrap);
    edit->setFixedHeight(4 * edit->fontMetrics().height() + Theme::grid);
    QList<QWidget *> buttons;
    if (parameter.type == Parameter::Type::NamedPaths) {
        edit->setPlaceholderText(ParameterForm::tr("NAME=PATH, one a line"));
        buttons = browseButtons(holder, qs(parameter.label), [edit](const QString &path) {
            edit->appendPlainText(QFileInfo(path).baseName() + '=' + path);
        });
    } else if (parameter.type == Parameter::Type::Paths) {
        edit->setPlaceholderText(ParameterForm::tr("One path a line"));
        buttons = browseButtons(holder, qs(parameter.label),
                                [edit](const QString &path) { edit->appendPlainText(path); });
    }
    QObject::connect(edit, &QPlainTextEdit::textChanged, edit, notify);
    return {besideButtons(holder, edit, buttons),
            [edit] { return edit->toPlainText().trimmed().split('\n', Qt::SkipEmptyParts); },
            [edit](const QStringList &values) { edit->setPlainText(values.join('\n')); }};
}

} // namespace

ParameterForm::ParameterForm(const Parameters &parameters)
{
    setTabBarAutoHide(true);
    setUsesScrollButtons(false);
    std::map<std::string, QFormLayout *> groups;
    for (const Parameter &parameter : parameters) {
        QFormLayout *&form = groups[parameter.group];
        if (!form) {
            auto *page = new QWidget;
            form = new QFormLayout(page);
            form->setContentsMargins(0, Theme::grid, 0, 0);
            form->setSpacing(Theme::grid);
            addTab(page, parameter.group.empty() ? tr("General") : qs(parameter.group));
        }
        const Field &field = m_fields[parameter.name] = createField(parameter);
        field.widget->setObjectName(qs(parameter.name));
        field.widget->setAccessibleName(qs(parameter.label));
        field.widget->setToolTip(plainToolTip(qs(parameter.help + "\n--" + parameter.name)));
        QLabel *label = plainLabel(parameter.type == Parameter::Type::Flag ? QString() : qs(parameter.label));
        label->setToolTip(field.widget->toolTip());
        form->addRow(label, field.widget);
    }
}

Field ParameterForm::createField(const Parameter &parameter)
{
    const Notify notify = [this] { emit changed(); };
    switch (parameter.type) {
    case Parameter::Type::Flag:
        return flagField(parameter, notify);
    case Parameter::Type::Choice:
        return choiceField(parameter, notify);
    case Parameter::Type::Choices:
        return choicesField(parameter, notify);
    case Parameter::Type::Path:
        return pathField(parameter, notify);
    case Parameter::Type::Texts:
    case Parameter::Type::Paths:
    case Parameter::Type::NamedPaths:
        return linesField(parameter, notify);
    case Parameter::Type::Text: {
        auto *box = new QComboBox;
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCompleter(nullptr);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        connect(box, &QComboBox::activated, box,
                [box](int index) { box->setEditText(box->itemData(index).toString()); });
        return editorField(box, box->lineEdit(), parameter, notify);
    }
    default:
        auto *edit = new QLineEdit;
        return editorField(edit, edit, parameter, notify);
    }
}

Arguments ParameterForm::arguments() const
{
    Arguments arguments;
    for (const auto &[name, field] : m_fields) {
        for (const QString &value : field.read())
            arguments.add(name, value.toStdString());
    }
    return arguments;
}

void ParameterForm::setArguments(const Arguments &arguments)
{
    for (const auto &[name, field] : m_fields) {
        QStringList values;
        for (const std::string &value : arguments.texts(name))
            values << qs(value);
        if (!values.isEmpty())
            field.write(values);
    }
}

void ParameterForm::setPlaceholder(const std::string &name, const QString &text)
{
    QWidget *field = m_fields.at(name).widget;
    auto *line = qobject_cast<QLineEdit *>(field);
    // A path's line has a button beside it.
    (line ? line : field->findChild<QLineEdit *>())->setPlaceholderText(text);
}

void ParameterForm::setSuggestions(const std::string &name,
                                   const QList<std::pair<QString, QString>> &suggestions)
{
    auto *box = qobject_cast<QComboBox *>(m_fields.at(name).widget);
    const QSignalBlocker quiet(box->lineEdit());
    const QString typed = box->currentText();
    box->clear();
    for (const auto &[value, description] : suggestions)
        box->addItem(description.isEmpty() ? value : value + "   " + description, value);
    box->setCurrentIndex(box->findData(typed));
    box->setEditText(typed);
    box->view()->setMinimumWidth(box->view()->sizeHintForColumn(0) + 4 * Theme::grid);
}

} // namespace latentlens
