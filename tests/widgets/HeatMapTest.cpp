#include "widgets/charts/HeatMap.h"
#include "tests/widgets/WidgetSupport.h"
#include "widgets/common/Theme.h"

using namespace latentlens;
using namespace latentlens::test;

class HeatMapTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HeatMap> m_chart;

    static HeatMapData twoByThree()
    {
        return {"True",     "Predicted",     "Images",
                {"a", "b"}, {"x", "y", "z"}, {0, 9, 99, 33, float(qQNaN()), 1}};
    }

    QPointF at(int row, int column) const { return m_chart->cellRect(row, column).center(); }
    QColor colourOf(int row, int column)
    {
        return colourAt(*m_chart, m_chart->cellRect(row, column).topLeft() + QPointF(3, 3));
    }

private slots:
    void init()
    {
        m_chart = std::make_unique<HeatMap>();
        m_chart->setData(twoByThree());
        showAt(*m_chart, {430, 220});
    }

    void cleanup() { m_chart.reset(); }

    void coloursFollowTheValues()
    {
        QCOMPARE_LT(difference(colourOf(0, 2), heatColour(1)), 4);
        QCOMPARE_LT(difference(colourOf(1, 0), heatColour(1.0 / 3)), 4);
        QCOMPARE_LT(difference(colourOf(0, 0), heatColour(0)), 4);
        QCOMPARE(colourOf(1, 1), Theme::colour(Theme::Role::Surface));
        QCOMPARE(m_chart->describe(at(1, 1).toPoint()), "True: b\nPredicted: y\nImages: no data");

        HeatMapData data = twoByThree();
        data.logarithmic = true;
        m_chart->setData(data);
        QCOMPARE_LT(difference(colourOf(0, 1), heatColour(0.5)), 4);
    }

    void clickAndKeysGiveRowAndColumn()
    {
        const QSignalSpy clicked(m_chart.get(), &HeatMap::cellClicked);
        click(*m_chart, {5, 100});
        click(*m_chart, at(0, 2));
        for (const auto key : {Qt::Key_Down, Qt::Key_Down, Qt::Key_Left, Qt::Key_Return})
            QTest::keyClick(m_chart.get(), key);
        QCOMPARE(clicked, (QList<QVariantList>{{0, 2}, {1, 1}}));
    }

    void oneCellInAMillionIsSeenAndReached()
    {
        HeatMapData data;
        for (int index = 0; index < 1000; ++index)
            data.rows << QString::number(index);
        data.columns = data.rows;
        data.values.resize(1'000'000);
        data.values[617 * 1000 + 283] = 5;
        m_chart->setData(data);
        const QImage screen =
            m_chart->picture(1).copy(QRect(at(617, 283).toPoint() - QPoint(2, 2), QSize(5, 5)));
        int closest = 255;
        for (int pixel = 0; pixel < 25; ++pixel)
            closest = std::min(closest, difference(screen.pixelColor(pixel % 5, pixel / 5), heatColour(1)));
        QCOMPARE_LT(closest, 4);

        for (int notch = 0; notch < 11; ++notch)
            turnWheel(*m_chart, at(617, 283), 1);
        QCOMPARE_GT(m_chart->cellRect(617, 283).height(), 10);
        const QSignalSpy clicked(m_chart.get(), &HeatMap::cellClicked);
        const QRectF before = m_chart->cellRect(617, 283);
        drag(*m_chart, {{200, 100}, {200 + qRound(2 * before.width()), 100}});
        QCOMPARE(m_chart->cellRect(617, 281), before);
        click(*m_chart, at(617, 283));
        QCOMPARE(clicked, (QList<QVariantList>{{617, 283}}));
        QTest::keyClick(m_chart.get(), Qt::Key_Home);
        QVERIFY(!m_chart->cellRect(999, 0).isEmpty());
    }

    void oneCellAndNone()
    {
        m_chart->setData({.rows = {"a"}, .columns = {"a"}, .values = {7}});
        QCOMPARE_LT(difference(colourOf(0, 0), heatColour(1)), 4);
        m_chart->setData({});
        const QSignalSpy clicked(m_chart.get(), &HeatMap::cellClicked);
        click(*m_chart, {200, 100});
        QTest::keyClick(m_chart.get(), Qt::Key_Return);
        QVERIFY(clicked.isEmpty());
    }
};

LATENTLENS_TEST(HeatMapTest)
#include "HeatMapTest.moc"
