#include "widgets/charts/BarChart.h"
#include "tests/widgets/WidgetSupport.h"
#include "widgets/common/Theme.h"

#include <QApplication>
#include <QHelpEvent>
#include <QTextDocument>
#include <QToolTip>

using namespace latentlens;
using namespace latentlens::test;

class BarChartTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<BarChart> m_chart;

    static BarData animals()
    {
        return {.title = "LSCD",
                .categories = {"cat", "<b>dog</b> & co", "eel"},
                .chips = {Qt::red, Qt::green, Qt::cyan},
                .series = {{.name = "train", .colour = Qt::blue, .values = {2, 4, 1}},
                           {.name = "test",
                            .colour = Qt::magenta,
                            .values = {8, 5, qQNaN()},
                            .lower = {7.5},
                            .upper = {8.5},
                            .notes = {"980 images"}}},
                .order = {1, 2, 0}};
    }

private slots:
    void init()
    {
        m_chart = std::make_unique<BarChart>();
        m_chart->setData(animals());
        showAt(*m_chart, {430, 220});
    }

    void cleanup()
    {
        m_chart.reset();
        Theme::apply(Theme::Mode::Light);
    }

    void barsAreToScaleAndInOrder()
    {
        const QRect two = m_chart->barRect(0, 0);
        VERIFY_NEAR(m_chart->barRect(0, 1).width(), 4 * two.width(), 4);
        QCOMPARE(colourAt(*m_chart, two.center() + QPoint(two.width() / 2 - 3, 0)), QColor(Qt::blue));
        QVERIFY(colourAt(*m_chart, two.topRight() + QPoint(2, 3)) != QColor(Qt::blue));
        QCOMPARE(colourAt(*m_chart, m_chart->barRect(0, 1).center()), QColor(Qt::magenta));
        QVERIFY(m_chart->barRect(1, 0).top() < m_chart->barRect(2, 0).top() &&
                m_chart->barRect(2, 0).top() < two.top());
    }

    void clickGivesCategoryAndSeries()
    {
        const QSignalSpy clicked(m_chart.get(), &BarChart::barClicked);
        for (int category = 0; category < 3; ++category) {
            for (int series = 0; series < 2; ++series) {
                click(*m_chart, m_chart->barRect(category, series).center());
                QCOMPARE(clicked.last(), (QVariantList{category, series}));
            }
            click(*m_chart, QPoint(30, m_chart->barRect(category, 0).bottom()));
            QCOMPARE(clicked.last(), (QVariantList{category, -1}));
        }
        click(*m_chart, {200, 5});
        QCOMPARE(clicked.size(), 9);
    }

    void keyboardReachesEveryBar()
    {
        const QSignalSpy clicked(m_chart.get(), &BarChart::barClicked);
        for (const auto key :
             {Qt::Key_Down, Qt::Key_Right, Qt::Key_Return, Qt::Key_End, Qt::Key_Left, Qt::Key_Space})
            QTest::keyClick(m_chart.get(), key);
        QCOMPARE(clicked.value(0), (QVariantList{2, 1}));
        QCOMPARE(clicked.value(1), (QVariantList{0, 0}));
    }

    void tooltipsSayNoDataAndKeepTextAsText()
    {
        QCOMPARE(m_chart->describe(m_chart->barRect(2, 1).center()), "eel\ntrain: 1\ntest: no data");
        QCOMPARE(m_chart->describe(m_chart->barRect(0, 1).center()),
                 "cat\ntrain: 2\ntest: 8 (7.5 to 8.5), 980 images");
        const QPoint dog = m_chart->barRect(1, 0).center();
        QHelpEvent event(QEvent::ToolTip, dog, m_chart->mapToGlobal(dog));
        QApplication::sendEvent(m_chart.get(), &event);
        QTextDocument shown;
        shown.setHtml(QToolTip::text());
        QCOMPARE(shown.toPlainText(), "<b>dog</b> & co\ntrain: 4\ntest: 5");
    }

    void aThousandCategoriesScroll()
    {
        BarData data{.series = {{.name = "test", .colour = Qt::blue}}};
        for (int category = 0; category < 1000; ++category) {
            data.categories << QString("class %1").arg(category);
            data.series[0].values.push_back(100 + category);
        }
        m_chart->setData(data);
        QCOMPARE_GE(m_chart->barRect(1, 0).top() - m_chart->barRect(0, 0).top(),
                    QFontMetrics(Theme::smallFont()).height());
        QVERIFY(m_chart->barRect(700, 0).isEmpty());
        turnWheel(*m_chart, {200, 100}, -1);
        QVERIFY(m_chart->barRect(2, 0).isEmpty() && !m_chart->barRect(3, 0).isEmpty());

        m_chart->setHighlighted(700);
        const QRect bar = m_chart->barRect(700, 0);
        QCOMPARE(colourAt(*m_chart, QPoint(405, bar.center().y())), Theme::colour(Theme::Role::AccentSoft));
        const QSignalSpy clicked(m_chart.get(), &BarChart::barClicked);
        click(*m_chart, bar.center());
        QCOMPARE(clicked.value(0), (QVariantList{700, 0}));
        m_chart->setData(data);
        QCOMPARE(m_chart->barRect(700, 0), bar);
    }

    void anEmptyChartIgnoresInput()
    {
        const QSignalSpy clicked(m_chart.get(), &BarChart::barClicked);
        for (const BarData &data : {BarData{}, BarData{.categories = {"cat"}}}) {
            m_chart->setData(data);
            click(*m_chart, {200, 100});
            QTest::keyClick(m_chart.get(), Qt::Key_Return);
            QCOMPARE(m_chart->describe({200, 100}), "");
        }
        QVERIFY(clicked.isEmpty());
    }

    void followsTheTheme()
    {
        Theme::apply(Theme::Mode::Dark);
        QCOMPARE(colourAt(*m_chart, {1, 1}), Theme::colour(Theme::Role::Surface));
    }

    void exportsPictures()
    {
        const ScratchFolder folder;
        const QString base = QString::fromStdString(folder / "bars");
        m_chart->save(base + ".png");
        const QImage picture(base + ".png");
        QCOMPARE(picture.size(), QSize(860, 440));
        QCOMPARE(picture.pixelColor(2 * m_chart->barRect(1, 0).center()), QColor(Qt::blue));

        m_chart->save(base + ".PDF");
        QFile pdf(base + ".PDF");
        QVERIFY(pdf.open(QIODevice::ReadOnly));
        const QByteArray bytes = pdf.readAll();
        QVERIFY(bytes.startsWith("%PDF") && bytes.contains("/FontFile") &&
                !bytes.contains("/Subtype /Image"));
        VERIFY_CONTAINS(errorOf([&] { m_chart->save(base + "/missing/bars.png"); }),
                        "missing/bars.png: It cannot be written");
    }
};

LATENTLENS_TEST(BarChartTest)
#include "BarChartTest.moc"
