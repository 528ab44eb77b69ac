#include "tests/widgets/WidgetSupport.h"
#include "widgets/common/Icons.h"

#include <QApplication>
#include <QDir>
#include <QPushButton>
#include <QRegularExpression>

using namespace latentlens;
using namespace latentlens::test;
using enum Theme::Role;

namespace {

using Triple = std::array<double, 3>;
using Transform = std::array<Triple, 3>;

Triple operator*(const Transform &rows, const Triple &v)
{
    Triple result{};
    for (int row = 0; row < 3; ++row)
        result[row] = rows[row][0] * v[0] + rows[row][1] * v[1] + rows[row][2] * v[2];
    return result;
}

Triple linear(const QColor &colour)
{
    const auto decode = [](double c) {
        return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    };
    return {decode(colour.redF()), decode(colour.greenF()), decode(colour.blueF())};
}

double luminance(const QColor &colour)
{
    const auto [red, green, blue] = linear(colour);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

double contrast(const QColor &a, const QColor &b)
{
    return (std::max(luminance(a), luminance(b)) + 0.05) / (std::min(luminance(a), luminance(b)) + 0.05);
}

/// Oklab, in which a difference of about 0.02 can just be seen.
Triple perceived(const QColor &colour, const Transform &vision)
{
    constexpr Transform toCones{
        {{0.4122, 0.5363, 0.0514}, {0.2119, 0.6807, 0.1074}, {0.0883, 0.2817, 0.6300}}};
    constexpr Transform toLab{
        {{0.2105, 0.7936, -0.0041}, {1.9780, -2.4286, 0.4506}, {0.0259, 0.7828, -0.8087}}};
    const auto [red, green, blue] = vision * linear(colour);
    const auto [l, m, s] =
        toCones * Triple{qBound(0.0, red, 1.0), qBound(0.0, green, 1.0), qBound(0.0, blue, 1.0)};
    return toLab * Triple{std::cbrt(l), std::cbrt(m), std::cbrt(s)};
}

double closestPair(int classCount, const Transform &vision)
{
    const ClassColours colours(classCount);
    double closest = 1;
    for (int i = 0; i < classCount; ++i) {
        for (int j = 0; j < i; ++j) {
            const Triple a = perceived(colours.colour(i), vision);
            const Triple b = perceived(colours.colour(j), vision);
            closest = std::min(closest, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
        }
    }
    return closest;
}

} // namespace

class ThemeTest : public QObject
{
    Q_OBJECT

private slots:
    void cleanup() { Theme::apply(Theme::Mode::Light); }

    void bothThemesAreLegible()
    {
        const QSignalSpy changed(&Theme::instance(), &Theme::changed);
        for (const auto mode : {Theme::Mode::Dark, Theme::Mode::Light}) {
            Theme::apply(mode);
            for (const auto ink : {Text, Muted, AccentText, Theme::Role::Danger, Warning, Success})
                for (const auto ground : {Window, Surface, Raised, AccentSoft})
                    QCOMPARE_GE(contrast(Theme::colour(ink), Theme::colour(ground)), 4.5);
            QCOMPARE_GE(contrast(Theme::colour(OnAccent), Theme::colour(Accent)), 4.5);
            for (const auto ramp : {scoreColour, heatColour})
                for (int step = 0; step < 20; ++step)
                    QCOMPARE_GT(contrast(ramp((step + 1) / 20.0), Theme::colour(Surface)),
                                contrast(ramp(step / 20.0), Theme::colour(Surface)));
        }
        QCOMPARE(changed.size(), 2);
    }

    void theStyleSheetApplies()
    {
        QTest::failOnWarning();
        QVERIFY(!qApp->styleSheet().contains(QRegularExpression(R"(\{[a-z-]+\})")));
        QPushButton button("Run");
        showAt(button, {100, 30});
        Theme::setStyleProperty(&button, "primary", true);
        QCOMPARE(colourAt(button, {8, 15}), Theme::colour(Accent));
    }

    void tenClassesStayApartForColourBlindReaders()
    {
        constexpr Transform normal{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        constexpr Transform protan{{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}};
        constexpr Transform deutan{{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}};
        constexpr Transform tritan{{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}};
        for (const Transform &vision : {normal, protan, deutan, tritan})
            QCOMPARE_GT(closestPair(10, vision), 0.08);
        QCOMPARE_GT(closestPair(50, normal), 0.06);
    }

    void pastFiftyOnlyPinnedClassesHaveColours()
    {
        const ClassColours colours(51, {40, -1, 7});
        QCOMPARE(colours.colour(40), ClassColours(10).colour(0));
        QCOMPARE(colours.colour(7), ClassColours(10).colour(2));
        for (const int neutral : {-1, 0, 51})
            QCOMPARE(colours.colour(neutral), Theme::colour(Neutral));
    }

    void iconsTakeTheThemesColour()
    {
        QVERIFY(themedIcon("unknown").isNull());
        QStringList files = QDir(":/icons").entryList(QDir::Files);
        QVERIFY(files.removeOne("app.svg") && files.size() >= 30);
        QList<QIcon> icons;
        for (const QString &file : files)
            icons << themedIcon(file.chopped(4));
        for (const auto mode : {Theme::Mode::Light, Theme::Mode::Dark}) {
            Theme::apply(mode);
            for (const QIcon &icon : icons) {
                const QImage image = icon.pixmap({24, 24}, 2).toImage();
                QCOMPARE(image.size(), QSize(48, 48));
                const auto *pixels = reinterpret_cast<const QRgb *>(image.constBits());
                QVERIFY2(std::count(pixels, pixels + 48 * 48, Theme::colour(Text).rgb()) > 50,
                         qPrintable(icon.name()));
            }
        }
    }
};

LATENTLENS_TEST(ThemeTest)
#include "ThemeTest.moc"
