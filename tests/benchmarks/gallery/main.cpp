// benchmark-gallery write FOLDER COUNT | review FOLDER: makes up a campaign, or reviews it in the real window
// and prints the figures as JSON.

#include "app/gui/MainWindow.h"
#include "tests/app/MadeUpCampaign.h"
#include "tests/benchmarks/WindowTiming.h"
#include "widgets/common/Theme.h"
#include "widgets/pages/cases/CaseGallery.h"
#include "widgets/pages/cases/CornerCasesPage.h"
#include "widgets/space/Graphics.h"

#include <QApplication>
#include <QJsonDocument>
#include <QJsonObject>
#include <QScrollBar>
#include <QTest>

#include <sys/resource.h>

#include <iostream>

using namespace latentlens;

namespace {

class ReviewBenchmark
{
public:
    explicit ReviewBenchmark(MainWindow &window)
        : m_window(window)
        , m_list(window.findChild<CornerCasesPage *>()->list())
        , m_gallery(*window.findChild<CaseGallery *>())
    {
    }

    QJsonObject run(const char *project)
    {
        m_figures["open until all is drawn, ms"] = untilDrawn([&] {
            m_window.workspace().open(project);
            while (m_list.rowCount() == 0)
                QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        });
        m_figures["cases listed"] = m_list.rowCount();
        QScrollBar &bar = *m_gallery.verticalScrollBar();
        measure("scrolling frame", 200, [&](int) { return frame([&] { bar.setValue(bar.value() + 40); }); });
        measure("jump until its pictures show", 30, [&](int turn) {
            return untilDrawn([&] { bar.setValue(int(std::int64_t(bar.maximum()) * (turn * 7 % 30) / 30)); });
        });
        measure("verdict until the next case shows", 50,
                [&](int) { return frame([&] { QTest::keyClick(&m_gallery, Qt::Key_R); }); });
        measure("regrouping", int(facets().size()), [&](int turn) {
            return frame(
                [&] { m_list.changeQuery([&](CaseList::Query &query) { query.grouping = Facet(turn); }); });
        });
        measure("verdict for all, until saved", 4, [&](int turn) {
            return untilDrawn([&] {
                QTest::keyClick(&m_gallery, turn % 2 == 0 ? Qt::Key_I : Qt::Key_U, Qt::ShiftModifier);
            });
        });
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        m_figures["peak memory, MB"] = double(usage.ru_maxrss) * 1024 / 1e6;
        return m_figures;
    }

private:
    /// The time for which the window does not answer.
    double frame(const std::function<void()> &act)
    {
        const double taken = millisecondsOf([&] {
            act();
            QCoreApplication::processEvents();
        });
        untilDrawn([] {});
        return taken;
    }

    double untilDrawn(const std::function<void()> &act)
    {
        return millisecondsOf([&] {
            act();
            for (int quietTurns = 0; quietTurns < 3; quietTurns = m_window.isSettled() ? quietTurns + 1 : 0)
                QCoreApplication::processEvents(m_window.isSettled() ? QEventLoop::AllEvents
                                                                     : QEventLoop::WaitForMoreEvents);
        });
    }

    void measure(const QString &name, int turns, const std::function<double(int)> &action)
    {
        std::vector<double> times(turns);
        for (int turn = 0; turn < turns; ++turn)
            times[turn] = action(turn);
        m_figures[name + ", median ms"] = median(times);
        m_figures[name + ", worst ms"] = std::ranges::max(times);
    }

    MainWindow &m_window;
    CaseList &m_list;
    CaseGallery &m_gallery;
    QJsonObject m_figures;
};

} // namespace

int main(int argc, char **argv)
{
    if (argc == 4) {
        const int count = std::stoi(argv[3]);
        test::makeUpCampaign(*Project::openOrCreate(argv[2]), "made-up", count, count / 30 * 3);
        std::cout << "{}\n";
        return 0;
    }
    prepareGraphics();
    const QApplication application(argc, argv);
    if (argc != 3)
        return 2;
    Theme::apply(Theme::Mode::Light);
    MainWindow window;
    window.resize(1366, 768);
    window.showPage("corner-cases");
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowActive(&window))
        return 2;
    std::cout << QJsonDocument(ReviewBenchmark(window).run(argv[2])).toJson().toStdString();
}
