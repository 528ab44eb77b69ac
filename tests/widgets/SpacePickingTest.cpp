#include "tests/widgets/WidgetSupport.h"
#include "widgets/common/Theme.h"

#include <QPolygonF>

using namespace latentlens;
using namespace latentlens::test;
using Combine = SpaceView::Combine;

/// Every case runs in 3D, in 2D, and without OpenGL.
class SpacePickingTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<SpaceView> m_view;

    QPoint at(int point) const { return m_view->screenPosition(point).value().toPoint(); }

    void show(std::shared_ptr<const Cloud> cloud)
    {
        m_view->setCloud(std::move(cloud));
        QVERIFY(settle(*m_view));
    }

    std::vector<int> enclose(SpaceView::Tool tool, const QList<QPoint> &path)
    {
        const QSignalSpy enclosed(m_view.get(), &SpaceView::pointsEnclosed);
        m_view->setTool(tool);
        drag(*m_view, path);
        return enclosed.size() == 1 ? enclosed[0][0].value<std::vector<int>>() : std::vector{-1};
    }

    std::vector<int> encloseAll() { return enclose(SpaceView::Tool::Box, {{1, 1}, {798, 378}}); }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<int>("dimensions");
        QTest::addColumn<bool>("openGl");
        QTest::newRow("3D") << 3 << true;
        QTest::newRow("2D") << 2 << true;
        QTest::newRow("no OpenGL") << 3 << false;
    }

    void init()
    {
        QFETCH_GLOBAL(int, dimensions);
        QFETCH_GLOBAL(bool, openGl);
        qputenv("LATENTLENS_NO_OPENGL", openGl ? "0" : "1");
        m_view = std::make_unique<SpaceView>();
        m_view->setDimensions(dimensions);
        showAt(*m_view, {800, 380});
        QCOMPARE(m_view->dimensions(), openGl ? dimensions : 2);
        QCOMPARE(m_view->fallbackReason().contains("LATENTLENS_NO_OPENGL"), !openGl);
        show(lattice());
    }

    void cleanup()
    {
        m_view.reset();
        qunsetenv("LATENTLENS_NO_OPENGL");
    }

    void pointsAreDrawnWhereTheyArePicked()
    {
        const QImage screen = m_view->grab().toImage();
        const QSignalSpy clicked(m_view.get(), &SpaceView::pointClicked);
        for (int point = 0; point < 25; ++point) {
            QCOMPARE_LT(difference(screen.pixelColor(at(point)), ClassColours().colour(point / 5)), 50);
            click(*m_view, at(point));
            QCOMPARE(clicked.last()[0].toInt(), point);
        }
        click(*m_view, {20, 200}, Qt::ShiftModifier);
        QCOMPARE(clicked.last()[0].toInt(), -1);
        QCOMPARE(clicked.last()[1].value<Combine>(), Combine::Add);
    }

    void boxAndModifiers()
    {
        const QList<QPoint> corners{at(6) - QPoint(20, 20), at(12) + QPoint(20, 20)};
        QCOMPARE(enclose(SpaceView::Tool::Box, corners), (std::vector{6, 7, 11, 12}));
        const QSignalSpy enclosed(m_view.get(), &SpaceView::pointsEnclosed);
        for (const auto modifier : {Qt::NoModifier, Qt::ShiftModifier, Qt::ControlModifier})
            drag(*m_view, corners, modifier);
        QCOMPARE(enclosed[0][1].value<Combine>(), Combine::Replace);
        QCOMPARE(enclosed[1][1].value<Combine>(), Combine::Add);
        QCOMPARE(enclosed[2][1].value<Combine>(), Combine::Subtract);
    }

    void lassoAgreesWithQtsPolygon()
    {
        const auto cloud = clusters(10, 300);
        show(cloud);
        const QList<QPoint> path{{150, 40},  {430, 170}, {690, 30}, {620, 375},
                                 {380, 220}, {520, 90},  {170, 330}};
        const QPolygonF polygon{QPolygon(path)};
        std::vector<int> expected;
        for (int point = 0; point < cloud->size(); ++point) {
            const QPointF position = m_view->screenPosition(point).value();
            if (QRectF(m_view->rect()).contains(position) && polygon.containsPoint(position, Qt::WindingFill))
                expected.push_back(point);
        }
        QCOMPARE_GT(expected.size(), 500U);
        QCOMPARE(enclose(SpaceView::Tool::Lasso, path), expected);
    }

    void hiddenPointsAreNeverPicked()
    {
        const QPoint hidden = at(12);
        PointMask visible(25, 0);
        visible[3] = visible[20] = 1;
        m_view->setVisibleMask(visible);
        // Even before the next frame.
        QCOMPARE(m_view->pointAt(hidden), -1);
        QCOMPARE(encloseAll(), (std::vector{3, 20}));
        QVERIFY(settle(*m_view));
        QCOMPARE(m_view->statusText(), "2 of 25 shown");
        QCOMPARE_LT(difference(colourAt(*m_view, hidden), Theme::colour(Theme::Role::Surface)), 30);
    }

    void hoverShowsACardAndLeavesTheCloudAlone()
    {
        QImage checks(2, 2, QImage::Format_RGB32);
        checks.fill(Qt::magenta);
        checks.setPixelColor(0, 0, Qt::green);
        m_view->setThumbnailSource([&checks](int point) { return point == 7 ? checks : QImage(); });
        const int frames = m_view->framesDrawn();
        const QSignalSpy hovered(m_view.get(), &SpaceView::pointHovered);
        hover(*m_view, at(7) + QPoint(3, 2));
        QTRY_COMPARE(hovered.size(), 1);
        QCOMPARE(hovered[0][0].toInt(), 7);

        // Enlarged without smoothing, the green pixel is a pure square, a quarter of the picture.
        const QImage screen = m_view->grab().toImage();
        const auto *pixels = reinterpret_cast<const QRgb *>(screen.constBits());
        QCOMPARE(std::count(pixels, pixels + screen.width() * screen.height(), qRgb(0, 255, 0)), 42 * 42);

        hover(*m_view, {20, 200});
        QTRY_COMPARE(hovered.last()[0].toInt(), -1);
        m_view->setCurrentPoint(3);
        m_view->setCaption("PCA");
        m_view->setShellsShown(true);
        QVERIFY(settle(*m_view));
        QCOMPARE(m_view->framesDrawn(), frames);
    }

    void escapeDropsTheLasso()
    {
        const QSignalSpy enclosed(m_view.get(), &SpaceView::pointsEnclosed);
        m_view->setTool(SpaceView::Tool::Lasso);
        QTest::mousePress(m_view->windowHandle(), Qt::LeftButton, {}, {10, 10});
        hover(*m_view, {700, 10});
        QTest::keyClick(m_view.get(), Qt::Key_Escape);
        QTest::mouseRelease(m_view->windowHandle(), Qt::LeftButton, {}, {400, 370});
        QVERIFY(enclosed.isEmpty());
    }

    void degenerateClouds()
    {
        show(nullptr);
        QCOMPARE(m_view->statusText(), "No points");
        QCOMPARE(encloseAll(), std::vector<int>());
        turnWheel(*m_view, {400, 190}, 3);
        m_view->frameSelection();

        show(std::make_shared<Cloud>(Cloud{.positions = {{3e9F, -2, 5}}}));
        QCOMPARE(at(0), QPoint(400, 190));
        QCOMPARE(m_view->pointAt({400, 190}), 0);

        show(std::make_shared<Cloud>(Cloud{.positions = std::vector<Position>(500, {0.1F, 0.2F, 0.3F})}));
        QCOMPARE(at(499), QPoint(400, 190));
        QCOMPARE(encloseAll().size(), 500U);
        QCOMPARE_GT(difference(colourAt(*m_view, {400, 190}), Theme::colour(Theme::Role::Surface)), 60);

        const auto broken = lattice();
        broken->positions[0][0] = float(qQNaN());
        broken->positions[1][2] = float(qInf());
        show(broken);
        QCOMPARE(m_view->statusText(), "23 of 25 shown");
        QCOMPARE(encloseAll().front(), 2);
    }
};

LATENTLENS_TEST(SpacePickingTest)
#include "SpacePickingTest.moc"
