#include "tests/widgets/WidgetSupport.h"
#include "widgets/space/Scene.h"

#include <QLineF>

using namespace latentlens;
using namespace latentlens::test;

class SpaceCameraTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<SpaceView> m_view;

    QPointF at(int point) const { return m_view->screenPosition(point).value(); }
    double apart(int a, int b) const { return QLineF(at(a), at(b)).length(); }

private slots:
    void init()
    {
        m_view = std::make_unique<SpaceView>();
        m_view->setCloud(lattice());
        showAt(*m_view, {800, 380});
        QVERIFY(settle(*m_view));
    }

    void cleanup() { m_view.reset(); }

    void mouseOrbitsPansAndZooms()
    {
        const double width = apart(10, 14);
        const QSignalSpy clicked(m_view.get(), &SpaceView::pointClicked);
        drag(*m_view, {{400, 100}, {230, 100}});
        QCOMPARE_LT(apart(10, 14), width / 2);
        QVERIFY(clicked.isEmpty());

        m_view->setDimensions(2);
        const QPointF before = at(3);
        drag(*m_view, {{100, 100}, {130, 140}}, {}, Qt::MiddleButton);
        VERIFY_NEAR(QLineF(at(3), before + QPointF(30, 40)).length(), 0, 0.01);

        m_view->setDimensions(3);
        const QPointF anchor = at(8);
        const double step = apart(8, 9);
        turnWheel(*m_view, anchor, 3);
        VERIFY_NEAR(QLineF(at(8), anchor).length(), 0, 0.01);
        VERIFY_NEAR(apart(8, 9) / step, 1.25 * 1.25 * 1.25, 0.15);
    }

    void keyboardDoesTheSame()
    {
        const QPointF home = at(0);
        for (const auto key : {Qt::Key_Q, Qt::Key_E, Qt::Key_W, Qt::Key_3})
            QTest::keyClick(m_view.get(), key);
        QVERIFY(m_view->isVisible());
        QCOMPARE(at(0), home);
        for (const auto key : {Qt::Key_Left, Qt::Key_Up, Qt::Key_Plus, Qt::Key_Minus}) {
            QTest::keyClick(m_view.get(), key);
            QCOMPARE_GT(QLineF(at(0), home).length(), 1);
            QTest::keyClick(m_view.get(), Qt::Key_Home);
            QCOMPARE(at(0), home);
        }
        const QPointF middle = at(12);
        QTest::keyClick(m_view.get(), Qt::Key_Right, Qt::ShiftModifier);
        VERIFY_NEAR(at(12).x() - middle.x(), 24, 0.5);
    }

    void framesTheSelection()
    {
        PointMask selected(25);
        selected[0] = selected[5] = 1;
        m_view->setSelectionMask(selected);
        QTest::keyClick(m_view.get(), Qt::Key_F);
        QCOMPARE_GT(apart(0, 5), 280);
        QVERIFY(m_view->rect().contains(at(0).toPoint()) && m_view->rect().contains(at(5).toPoint()));
    }

    void fillingKeepsAMovedCamera()
    {
        const auto grown = lattice();
        grown->positions.push_back({0, 6, 0});
        const double before = apart(0, 20);
        m_view->setCloud(grown);
        QCOMPARE_LT(apart(0, 20), 0.7 * before);

        drag(*m_view, {{400, 100}, {420, 110}});
        const QPointF moved = at(7);
        m_view->setCloud(lattice());
        QVERIFY(settle(*m_view));
        QCOMPARE(at(7), moved);
    }

    void framingIgnoresOutliersAndMagnitude()
    {
        const QPointF home = at(4);
        for (const float scale : {1e-12F, 1.0F, 1e15F}) {
            const auto cloud = lattice();
            cloud->positions.push_back({1e6F, 0, 0});
            for (Position &position : cloud->positions)
                position = {position[0] * scale, position[1] * scale, 0};
            m_view->setCloud(cloud);
            VERIFY_NEAR(QLineF(at(4), home).length(), 0, 0.1);
        }
    }

    void thinsWhileMovingAndDrawsAllAtRest()
    {
        m_view->setCloud(clusters(10, 15'000));
        QVERIFY(settle(*m_view));
        QCOMPARE(m_view->pointsDrawn(), 150'000);
        const QImage inSlices = m_view->grab().toImage();
        QCOMPARE(m_view->picture(1).convertToFormat(inSlices.format()), inSlices);

        QTest::keyClick(m_view.get(), Qt::Key_Left);
        m_view->drawNow();
        QCOMPARE(m_view->pointsDrawn(), 20'000);
        QCOMPARE(m_view->statusText(), "20,000 of 150,000 shown (a stratified sample)");

        // A lasso answers from all the rows, whatever is drawn.
        m_view->setTool(SpaceView::Tool::Box);
        const QSignalSpy enclosed(m_view.get(), &SpaceView::pointsEnclosed);
        drag(*m_view, {{1, 1}, {799, 379}});
        QCOMPARE_GT(enclosed[0][0].value<std::vector<int>>().size(), 149'000U);
        QVERIFY(settle(*m_view));
        QCOMPARE(m_view->statusText(), "150,000 of 150,000 shown");
    }

    void theSampleKeepsRareClassesAndTheSelection()
    {
        const auto cloud = clusters(2, 50'000);
        std::fill_n(cloud->classes.begin() + 777, 5, 2);
        PointMask visible(100'000, 1);
        std::fill_n(visible.begin() + 75'000, 25'000, 0);
        PointMask selected(100'000);
        std::fill_n(selected.begin(), 100, 1);
        space::Scene scene;
        scene.setCloud(cloud);
        scene.setVisible(visible);
        scene.setSelected(selected);
        scene.update();

        std::array<int, 3> byClass{};
        for (const int point : scene.sample())
            ++byClass.at(cloud->classes[point]);
        QCOMPARE(scene.sample().size(), 20'000U);
        QCOMPARE(byClass[2], 5);
        VERIFY_NEAR(byClass[1], 20'000 / 3.0, 60);
        QCOMPARE(scene.sample()[99], 99);
        QCOMPARE_LT(scene.sample().back(), 75'000);
    }
};

LATENTLENS_TEST(SpaceCameraTest)
#include "SpaceCameraTest.moc"
