#include "tests/app/driver/Driver.h"

#include "widgets/charts/BarChart.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QTabWidget>

namespace latentlens::test {

Driver::Driver()
{
    new QAbstractItemModelTester(&workspace().list(), &window);
    window.resize(1366, 768);
    window.show();
    window.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&window, patience));
}

void Driver::settle()
{
    int quietChecks = 0;
    QVERIFY(QTest::qWaitFor([&] { return (quietChecks = window.isSettled() ? quietChecks + 1 : 0) > 4; },
                            patience));
}

void Driver::openAnalysed(const Words &inputs)
{
    cliJson(Words{"analyze", "--project", folder / "project"} + inputs);
    workspace().open(folder / "project");
    settle();
    if (!workspace().snapshot())
        qFatal("The project did not open.");
}

void Driver::drop(const QStringList &paths)
{
    QMimeData data;
    QList<QUrl> urls;
    for (const QString &path : paths)
        urls << QUrl::fromLocalFile(path);
    data.setUrls(urls);
    QDragEnterEvent enter(QPoint(300, 300), Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release(QPoint(300, 300), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &release);
}

void Driver::choose(const QString &box, const QString &entry)
{
    auto &choices = find<QComboBox>(box);
    const int index = choices.findText(entry);
    QVERIFY2(index >= 0, qPrintable(entry));
    choices.setCurrentIndex(index);
    emit choices.activated(index);
    settle();
}

void Driver::trigger(const QString &action)
{
    find<QAction>(action).trigger();
    settle();
}

void Driver::triggerAndAnswer(const QString &action, const QString &answer)
{
    QTimer::singleShot(0, [answer] {
        auto *dialog = qobject_cast<QDialog *>(QApplication::activeModalWidget());
        dialog->findChild<QLineEdit *>()->setText(answer);
        dialog->accept();
    });
    trigger(action);
    window.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&window, patience));
}

void Driver::showTab(const QString &title)
{
    auto &tabs = find<QTabWidget>("charts");
    for (int index = 0; index < tabs.count(); ++index) {
        if (tabs.tabText(index) == title)
            tabs.setCurrentIndex(index);
    }
    settle();
}

void Driver::toggleItem(const QString &list, int row)
{
    auto &items = find<QListWidget>(list);
    items.setCurrentRow(row);
    QTest::keyClick(&items, Qt::Key_Space);
    settle();
}

void Driver::clickBar(int classIndex, int series)
{
    auto &bars = find<BarChart>();
    bars.scrollTo(classIndex);
    settle();
    QTest::mouseClick(&bars, Qt::LeftButton, {}, bars.barRect(classIndex, series).center());
    settle();
}

void Driver::enclose(const QString &tool, const QRect &area, Qt::KeyboardModifiers modifiers)
{
    trigger(tool);
    QTest::mousePress(&view(), Qt::LeftButton, modifiers, area.topLeft());
    for (const QPoint &corner :
         {area.topRight(), area.bottomRight(), tool == "box" ? area.bottomRight() : area.bottomLeft()})
        QTest::mouseMove(&view(), corner);
    QTest::mouseRelease(&view(), Qt::LeftButton, modifiers,
                        tool == "box" ? area.bottomRight() : area.bottomLeft());
    settle();
}

int Driver::labelOf(int point)
{
    const SampleRef sample = snapshot().sampleOf(point);
    return snapshot().tableOf(sample).labels[sample.row];
}

} // namespace latentlens::test
