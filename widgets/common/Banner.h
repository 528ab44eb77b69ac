#pragma once

#include "core/base/Error.h"
#include "core/base/Finding.h"
#include "widgets/common/Controls.h"

class QPushButton;

namespace latentlens {

/// An error or a finding, in place, with its fix as a button. It never blocks the window.
class Banner : public Panel
{
    Q_OBJECT

public:
    explicit Banner(bool closable);

    void showError(const Error &error);
    void showFinding(const Finding &finding);
    QString text() const { return m_text->text(); }

signals:
    void fixRequested(const std::map<std::string, std::string> &fix);
    void dismissed();

private:
    void present(const QString &text, const char *role, const QIcon &icon);

    QToolButton *m_icon;
    QLabel *m_text;
    QPushButton *m_fixButton;
    std::map<std::string, std::string> m_fix;
};

} // namespace latentlens
