#include "widgets/charts/Histogram.h"
#include "tests/widgets/WidgetSupport.h"

using namespace latentlens;
using namespace latentlens::test;

class HistogramTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<Histogram> m_chart;

    QPoint at(int bin) const { return m_chart->binRect(bin).center(); }

private slots:
    void init()
    {
        m_chart = std::make_unique<Histogram>();
        m_chart->setData(
            {.edges = {0, 0.5, 1, 2, 4},
             .series = {{{"train", Qt::red, {4000, 1000, 0, 0}}, {"test", Qt::blue, {0, 0, 8, 2}}}}});
        showAt(*m_chart, {430, 220});
    }

    void cleanup() { m_chart.reset(); }

    void eachSeriesIsAShareOfItsOwnTotal()
    {
        const QColor large = colourAt(*m_chart, at(0) - QPoint(0, 10));
        const QColor small = colourAt(*m_chart, at(2) - QPoint(0, 10));
        QCOMPARE_GT(large.red(), large.blue() + 50);
        QCOMPARE_GT(small.blue(), small.red() + 50);
        QCOMPARE_LT(difference(colourAt(*m_chart, at(3)), Qt::white), 30);
        QCOMPARE(m_chart->describe(at(0)), "0 to 0.5\ntrain: 4,000 (80%)\ntest: 0 (0%)");
    }

    void clickAndDragGiveRanges()
    {
        const QSignalSpy chosen(m_chart.get(), &Histogram::rangeChosen);
        click(*m_chart, at(2));
        drag(*m_chart, {at(2), at(1)});
        drag(*m_chart, {at(1), {428, 100}});
        QCOMPARE(chosen, (QList<QVariantList>{{1.0, 2.0}, {0.5, 2.0}, {0.5, 4.0}}));
    }

    void keyboardGivesRanges()
    {
        const QSignalSpy chosen(m_chart.get(), &Histogram::rangeChosen);
        QTest::keyClick(m_chart.get(), Qt::Key_Right);
        QTest::keyClick(m_chart.get(), Qt::Key_Right);
        QTest::keyClick(m_chart.get(), Qt::Key_Right, Qt::ShiftModifier);
        for (const auto key : {Qt::Key_Return, Qt::Key_Escape, Qt::Key_Return})
            QTest::keyClick(m_chart.get(), key);
        QCOMPARE(chosen, (QList<QVariantList>{{0.5, 2.0}}));
    }

    void equalValuesAndNoValues()
    {
        const QSignalSpy chosen(m_chart.get(), &Histogram::rangeChosen);
        m_chart->setData({.edges = {3, 3}, .series = {{{"train", Qt::red, {7}}}}});
        QCOMPARE_GT(m_chart->binRect(0).width(), 100);
        click(*m_chart, at(0));
        m_chart->setData({});
        click(*m_chart, {200, 100});
        QCOMPARE(chosen, (QList<QVariantList>{{3.0, 3.0}}));
    }
};

LATENTLENS_TEST(HistogramTest)
#include "HistogramTest.moc"
