#include "widgets/common/EmptyState.h"

#include "widgets/common/Controls.h"

#include <QPushButton>

namespace latentlens {

EmptyState::EmptyState()
    : m_text(wrappingLabel({}, "muted"))
    , m_button(new QPushButton)
{
    m_text->setAlignment(Qt::AlignCenter);
    auto *layout = new QVBoxLayout(this);
    layout->addStretch();
    layout->addWidget(m_text);
    layout->addWidget(m_button, 0, Qt::AlignHCenter);
    layout->addStretch();
    connect(m_button, &QPushButton::clicked, this, &EmptyState::stepRequested);
}

void EmptyState::setMessage(const QString &text, const QString &step)
{
    m_text->setText(text);
    m_button->setText(step);
    m_button->setVisible(!step.isEmpty());
}

} // namespace latentlens
