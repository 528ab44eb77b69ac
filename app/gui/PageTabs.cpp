#include "app/gui/PageTabs.h"

#include "widgets/pages/Page.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QStackedWidget>

namespace latentlens {

PageTabs::PageTabs(QStackedWidget &stack, QWidget *startPage)
    : m_stack(stack)
    , m_startPage(startPage)
{
    setObjectName("pageTabs");
    setAccessibleName(tr("Pages"));
    setExpanding(false);
    m_stack.addWidget(startPage);
    connect(this, &QTabBar::currentChanged, this, &PageTabs::raiseCurrent);
}

void PageTabs::addPage(const QString &name, const QString &title, Page *page)
{
    page->setObjectName(name);
    m_pages.push_back(page);
    m_stack.addWidget(page);
    const int index = addTab(plainCaption(title));
    setTabData(index, name);
    connect(page, &Page::pageRequested, this, &PageTabs::showPage);
    if (index < 9) {
        const QKeySequence key(QString("Alt+%1").arg(index + 1));
        setTabToolTip(index, key.toString(QKeySequence::NativeText));
        addAction(QString(), key, this, [this, index] { setCurrentIndex(index); });
    }
}

void PageTabs::showPage(const QString &name)
{
    for (int index = 0; index < count(); ++index) {
        if (tabData(index) == name)
            setCurrentIndex(index);
    }
}

void PageTabs::setProjectOpen(bool isOpen)
{
    m_projectIsOpen = isOpen;
    raiseCurrent();
}

void PageTabs::raiseCurrent()
{
    m_stack.setCurrentWidget(currentIndex() == 0 && !m_projectIsOpen ? m_startPage : &currentPage());
}

} // namespace latentlens
