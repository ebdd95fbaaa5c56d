#include "checks/conformance/conformance.hpp"

#include "tests/support/test_support.hpp"

using namespace myofield;

class ConformanceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onTheCpu_data() {
        QTest::addColumn<QString>("name");
        for (const conformance::Check& check : Registry<conformance::Check>::all()) {
            QTest::newRow(check.name.c_str()) << QString::fromStdString(check.name);
        }
    }

    void onTheCpu() {
        QFETCH(QString, name);
        const auto* check = Registry<conformance::Check>::find(name.toStdString());
        QCOMPARE(conformance::failureOf(*check, Backend::cpu()).c_str(), "");
    }

    void aNanFailsEveryExpectation() {
        VERIFY_ERROR(conformance::expectNear(NAN, 0, 1, "value"), "nan");
        VERIFY_ERROR(conformance::expectAtLeast(NAN, 0, "value"), "nan");
        VERIFY_ERROR(conformance::expectAtMost(NAN, 0, "value"), "nan");
        VERIFY_ERROR(conformance::expectAllNear(std::vector{NAN}, std::vector{0.0}, 1, "all"),
                     "nan");
    }
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "conformance_test.moc"
