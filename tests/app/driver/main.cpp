#include "tests/support/TestSupport.h"
#include "widgets/common/Theme.h"
#include "widgets/space/Graphics.h"

#include <QApplication>

int main(int argc, char **argv)
{
    latentlens::prepareGraphics();
    const QApplication application(argc, argv);
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    latentlens::Theme::apply(latentlens::Theme::Mode::Light);
    return latentlens::test::runTests(argc, argv);
}
