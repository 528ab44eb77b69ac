#include "tests/widgets/WidgetSupport.h"
#include "widgets/common/Theme.h"

using namespace latentlens;
using namespace latentlens::test;

class SpaceLooksTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<SpaceView> m_view;

    QPointF at(int point) const { return m_view->screenPosition(point).value(); }

    QColor seenAt(const QPointF &position) const
    {
        settle(*m_view);
        return colourAt(*m_view, position);
    }

    int inkAt(const QPointF &position) const
    {
        return difference(seenAt(position), Theme::colour(Theme::Role::Surface));
    }

    static bool anyOverlap(const QList<std::pair<int, QRectF>> &places)
    {
        for (qsizetype i = 0; i < places.size(); ++i)
            for (qsizetype j = 0; j < i; ++j)
                if (places[i].second.intersects(places[j].second))
                    return true;
        return false;
    }

private slots:
    void init()
    {
        m_view = std::make_unique<SpaceView>();
        m_view->setDimensions(2);
        m_view->setCloud(lattice());
        showAt(*m_view, {800, 380});
    }

    void cleanup()
    {
        m_view.reset();
        Theme::apply(Theme::Mode::Light);
    }

    void coloursBySetAndScore()
    {
        const auto cloud = lattice();
        cloud->sets = {0, 1, 2};
        m_view->setCloud(cloud);
        m_view->setColourBy(ColourBy::Set);
        for (int set = 0; set < 3; ++set)
            QCOMPARE_LT(difference(seenAt(at(set)), dataSetColour(set)), 25);

        m_view->setScores({10, 30, 20, float(qQNaN()), float(qInf())}, "DSA");
        m_view->setColourBy(ColourBy::Score);
        const std::array fractions{0.0, 1.0, 0.5, qQNaN(), 1.0, qQNaN()};
        for (int point = 0; point < 6; ++point)
            QCOMPARE_LT(difference(seenAt(at(point)), scoreColour(fractions[point])), 25);
    }

    void selectionDimsTheRestInBothThemes()
    {
        for (const auto mode : {Theme::Mode::Light, Theme::Mode::Dark}) {
            Theme::apply(mode);
            m_view->setSelectionMask({1});
            QCOMPARE(inkAt({20, 100}), 0);
            QCOMPARE_LT(difference(seenAt(at(0)), ClassColours().colour(0)), 25);
            QCOMPARE_LT(inkAt(at(1)), inkAt(at(0)) / 3);
            QCOMPARE_GT(inkAt(at(1)), 10);
            m_view->setSelectionMask({});
            QCOMPARE_LT(difference(seenAt(at(1)), ClassColours().colour(0)), 25);
        }
    }

    void errorsDifferByShape()
    {
        const auto cloud = lattice();
        cloud->errors.assign(25, 0);
        cloud->errors[12] = 1;
        m_view->setCloud(cloud);
        const QPointF corner = at(12) + QPointF(3.5, 3.5);
        const QPointF side = at(12) + QPointF(3.5, 0.5);
        QVERIFY(inkAt(corner) > 100 && inkAt(side) < 20);
        m_view->setErrorsMarked(false);
        QVERIFY(inkAt(corner) < 20 && inkAt(side) > 100);
    }

    void shellsBoundaryAndCurrentPoint()
    {
        const double unit = at(13).x() - at(12).x();
        const QPointF onShell = at(12) + QPointF(1.5 * unit, 0);
        const QPointF onRing = at(0) + QPointF(7, 0);
        m_view->setCentroids({{.classIndex = 2, .name = "two", .radius = 1.5}});
        QCOMPARE(inkAt(onShell) + inkAt(onRing) + inkAt({400, 2}), 0);
        m_view->setShellsShown(true);
        m_view->setBoundaryShown(true);
        m_view->setCurrentPoint(0);
        QCOMPARE_GT(inkAt(onShell), 60);
        QCOMPARE(inkAt(onShell + QPointF(3, 0)), 0);
        QCOMPARE_GT(inkAt({400, 2}), 60);
        QCOMPARE_GT(inkAt(onRing), 100);
    }

    void labelsThinOutAndKeepPinnedClasses()
    {
        const auto cloud = clusters(1000, 5);
        std::vector<Centroid> centroids(1000);
        for (int index = 0; index < 1000; ++index)
            centroids[index] = {index, QString("<b>class</b> %1").arg(index), cloud->positions[5 * index]};
        m_view->setCloud(cloud);
        m_view->setCentroids(centroids);
        m_view->setClassColours(ClassColours(1000, {987}));
        QVERIFY(settle(*m_view));
        const auto places = m_view->labelPlaces();
        QVERIFY(places.size() >= 8 && places.size() <= 40);
        QVERIFY(!anyOverlap(places));
        QCOMPARE(places.first().first, 987);

        const QSignalSpy clicked(m_view.get(), &SpaceView::centroidClicked);
        click(*m_view, places.first().second.center());
        QCOMPARE(clicked.value(0).value(0).toInt(), 987);

        PointMask visible(5000);
        visible[5 * 250] = 1;
        m_view->setVisibleMask(visible);
        QVERIFY(settle(*m_view));
        QCOMPARE(m_view->labelPlaces().size(), 1);
        QCOMPARE(m_view->labelPlaces().first().first, 250);
    }

    void thumbnailsAppearWhenCloseAndOpenTheirOwnPoint()
    {
        const auto colourOf = [](int point) { return QColor(point % 256, point / 256, 77); };
        bool loaded = false;
        m_view->setThumbnailSource([&](int point) {
            QImage image(1, 1, QImage::Format_RGB32);
            image.fill(colourOf(point));
            return loaded ? image : QImage();
        });
        PointMask evenOnly(3000);
        for (int point = 0; point < 3000; point += 2)
            evenOnly[point] = 1;
        m_view->setCloud(clusters(3, 1000));
        m_view->setVisibleMask(evenOnly);
        turnWheel(*m_view, at(0), 6);
        QVERIFY(settle(*m_view));
        QVERIFY(m_view->thumbnailPlaces().isEmpty());

        loaded = true;
        m_view->thumbnailsArrived();
        const auto places = m_view->thumbnailPlaces();
        QCOMPARE_GT(places.size(), 15);
        QVERIFY(!anyOverlap(places));
        const QImage screen = m_view->grab().toImage();
        const QSignalSpy clicked(m_view.get(), &SpaceView::pointClicked);
        for (const auto &[point, place] : places) {
            const QPoint offCentre = place.center().toPoint() + QPoint(10, 10);
            if (!QRect(0, 0, 800, 350).contains(offCentre))
                continue;
            QCOMPARE(point % 2, 0);
            QCOMPARE(screen.pixelColor(offCentre), colourOf(point));
            click(*m_view, offCentre);
            QCOMPARE(clicked.last()[0].toInt(), point);
        }
        PointMask clickedOne(3000);
        clickedOne[places.first().first] = 1;
        m_view->setSelectionMask(clickedOne);
        QVERIFY(settle(*m_view));
        QCOMPARE(m_view->thumbnailPlaces(), places);

        m_view->resetView();
        QVERIFY(settle(*m_view));
        QVERIFY(m_view->thumbnailPlaces().isEmpty());
    }

    void pictureHasPointsAndCaptionEvenIfNeverShown()
    {
        SpaceView view;
        view.resize(400, 300);
        view.setCloud(lattice());
        const QImage plain = view.picture(2);
        QCOMPARE(plain.size(), QSize(800, 600));
        QCOMPARE_LT(difference(plain.pixelColor((2 * view.screenPosition(7).value()).toPoint()),
                               ClassColours().colour(1)),
                    50);
        view.setCaption("PCA, 71% of variance");
        const QImage captioned = view.picture(2);
        QCOMPARE(captioned.copy(0, 0, 800, 500), plain.copy(0, 0, 800, 500));
        QVERIFY(captioned != plain);
    }
};

LATENTLENS_TEST(SpaceLooksTest)
#include "SpaceLooksTest.moc"
