#include "tests/support/TestSupport.h"

#include <QCoreApplication>

int main(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    return latentlens::test::runTests(argc, argv);
}
