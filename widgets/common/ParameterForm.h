#pragma once

#include "core/analyses/Parameter.h"

#include <QTabWidget>

#include <functional>

namespace latentlens {

/// A form made from a table of parameters, with one tab for each group. An empty field means "not given".
class ParameterForm : public QTabWidget
{
    Q_OBJECT

public:
    explicit ParameterForm(const Parameters &parameters);

    Arguments arguments() const;
    /// Changes the fields that the arguments name, and leaves the others.
    void setArguments(const Arguments &arguments);
    void setPlaceholder(const std::string &name, const QString &text);
    /// Values to offer in a text field, each with a line that describes it.
    void setSuggestions(const std::string &name, const QList<std::pair<QString, QString>> &suggestions);

    /// One parameter's editor, whose values are as typed on the command line.
    struct Field
    {
        QWidget *widget = nullptr;
        std::function<QStringList()> read;
        std::function<void(const QStringList &)> write;
    };

signals:
    void changed();

private:
    Field createField(const Parameter &parameter);

    std::map<std::string, Field> m_fields;
};

} // namespace latentlens
