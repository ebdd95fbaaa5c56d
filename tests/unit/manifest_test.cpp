#include <QRegularExpression>
#include <QStringEncoder>
#include <set>

#include "core/formats/csv/csv.hpp"
#include "core/work/cohort/batch.hpp"
#include "core/work/cohort/names.hpp"
#include "tests/support/cohort_folder.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::cohort;

// How a cohort is listed: by a manifest or by a folder.
class ManifestTest : public QObject, test::CohortFolder {
    Q_OBJECT

    /// A line for each study.
    QString understood(const Cohort& cohort) const {
        std::string text;
        for (const Entry& entry : cohort.entries) {
            text += concat(entry.id, '|', entry.input.substr(at("cohort/").size()), '|',
                           choicesText(entry), '|', join(entry.extras, "|"), '\n');
        }
        return QString::fromStdString(text);
    }

private Q_SLOTS:
    void init() { startAfresh(); }

    void manifestsAsSpreadsheetsSaveThem_data() {
        QTest::addColumn<QByteArray>("text");
        const QString plain =
            "id,path,stack,lv,weight_kg,group\n007,a,1,\"10.5,20,3\",72.5,\"x, y\"\n,scans/b "
            "é.nii.gz,,,,\n";
        QTest::newRow("plain") << plain.toUtf8();
        QTest::newRow("BOM, CR LF")
            << (QChar(0xfeff) + QString(plain).replace('\n', "\r\n")).toUtf8();
        QTest::newRow("CR, no end") << QString(plain).replace('\n', '\r').chopped(1).toUtf8();
        QTest::newRow("accents apart") << plain.normalized(QString::NormalizationForm_D).toUtf8();
        QTest::newRow("UTF-16BE") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16BE).encode(QChar(0xfeff) + plain));
        const QString tabs =
            "id\tpath\tstack\tlv\tweight_kg\tgroup\r\n007\ta\t1\t10.5,20,3\t72.5\tx, "
            "y\r\n\tscans/b é.nii.gz\r\n";
        QTest::newRow("Unicode text")
            << QByteArray(QStringEncoder(QStringEncoder::Utf16LE).encode(QChar(0xfeff) + tabs));
        QTest::newRow("semicolons") << QByteArray(
            "ID;Path;Stack;LV x;LV y;LV slice;Weight (kg);group;;\n007;a;1,0;10,5;20;3;72,5;x, "
            "y;;\n;scans/b é.nii.gz;;;;;NA;;;\n;;;;;;;;;\n");
        QTest::newRow("sep=, titles") << QByteArray(
            "sep=|\nA \"big\" cohort, 2nd wave||\nFolder|/data\n\n Study ID "
            "|Folder|stack|lv|weight_kg|group\n\n=\"007\"|a/ |1|10,5 20 3|72,5|x, y\n# more to "
            "come\n|scans\\b é.nii.gz\u00a0\n");
        QTest::newRow("a drive") << QString(plain)
                                        .replace(",a,", ",\"\"\"D:\\Data\\Cohort\\a\\\"\"\",")
                                        .replace("scans/", "E:\\scans\\")
                                        .toUtf8();
    }

    void manifestsAsSpreadsheetsSaveThem() {
        QFETCH(QByteArray, text);
        const Cohort cohort = manifest(text.toStdString());
        QCOMPARE(understood(cohort),
                 "007|a|stack 1, lv 10.5,20,3, weight_kg 72.5|x, y\nb é|scans/b é.nii.gz||\n");
        QCOMPARE(cohort.extraColumns, std::vector<std::string>{"group"});
    }

    void manifestsMayBeBare() {
        QCOMPARE(understood(manifest("a\nx,y/c.zip\nz/c.zip\n")),
                 "a|a||\nx,y/c.zip|x,y/c.zip||\nz/c.zip|z/c.zip||\n");
        QCOMPARE(manifest("path,stack\na,0\na,1\n").entries[1].id, "a stack 1");
        QCOMPARE(
            manifest("path\nb \xe9.nii.gz\n", {at("cohort/scans"), "windows-1252"}).entries[0].id,
            "b é");
    }

    void ambiguityNamesLineValueAndFix() {
        VERIFY_ERROR(manifest("path;lv_x;lv_y;lv_slice\n\na;1,234;5;6"),
                     "line 3: lv_x '1,234' could have a decimal comma or a thousands separator: "
                     "write 1.234 or 1234");
        VERIFY_ERROR(manifest("path;lv\na;10,5,20,3"), "line 2: lv '10,5,20,3' is not X,Y,SLICE");
        VERIFY_ERROR(manifest("path,lv\na,10,20,3"), "line 2: '3' lies beyond the last heading");
        VERIFY_ERROR(manifest("path,lv_x,lv_y\na,1,2"), "line 2: lv_slice '' is missing");
        VERIFY_ERROR(manifest("path,stack\na,1.5"), "line 2: stack '1.5' needs a whole number");
        VERIFY_ERROR(manifest("path,note,id\na,\"two\nlines\",p\nb,,p"),
                     "line 4: id 'p' is also on line 2");
        VERIFY_ERROR(manifest("path,note\na,\"open\nb,\"x\"\n"), "line 2: a quote opens");
        VERIFY_ERROR(manifest("id,path\np,a\nTotal: 1,"),
                     "line 3: the row with 'Total: 1' has no path");
        VERIFY_ERROR(manifest("folder,file\na,b"), "line 1: both 'folder' and 'file'");
        VERIFY_ERROR(manifest("name,age\na,3"), "the heading 'path'");
        VERIFY_ERROR(manifest("path\nC:\\other site\\a"),
                     "line 2: path 'C:\\other site\\a' is a Windows path");
        VERIFY_ERROR(manifest("path\na\nM\xfcller"), "line 3: what follows 'M' is not UTF-8");
        VERIFY_ERROR(manifest("path\nnowhere"),
                     "line 2: path 'nowhere' is not there, nor is any other");
        VERIFY_ERROR(manifest("PK\3\4"), "it is not text");
    }

    void ordinaryHeadingsWork() {
        for (const char* text :
             {"subject_id,path,Height,Weight,HR,ed,es\ns1,a,175,70,60,1,9",
              "Participant ID;Folder;Height [m];Body weight, kg;HR (/min);ED frame;ES\n"
              "s1;a;1,75;70;60;1;9",
              "PatientID,PATH,HEIGHT,weight in g,Heart rate,End-diastole,ES (phase)\n"
              "s1,a,１．７５,70000,60 bpm,1,9",
              "ｉｄ,path,Height （cm）,Weight（kg）,HR,ed,es\ns1,a,175,70,60,1,9",
              "subject,path,height_cm,wt_kg,heart_rate,ed_index,es_phase\ns1,a,1.75 "
              "m,70kg,60,1,9"}) {
            QCOMPARE(
                understood(manifest(text)),
                "s1|a|ed_phase 1, es_phase 9, height_cm 175, weight_kg 70, heart_rate_bpm 60|\n");
        }
        QCOMPARE(understood(manifest("path,Height (in),Weight (lbs)\na,70,100")),
                 "a|a|height_cm 177.8, weight_kg 45.3592|\n");
        QCOMPARE(understood(manifest("patient_id,study_id,path,LV EF\np,s,a,50")), "s|a||p|50\n");
    }

    void unclearHeadingsAreNamed() {
        VERIFY_ERROR(manifest("path,Height (ft)\na,6"), "the heading 'Height (ft)' is unclear");
        VERIFY_ERROR(manifest("path,ED (ms)\na,6"), "'ED (ms)' is unclear: make it 'ed_phase'");
        VERIFY_ERROR(manifest("path,hieght\na,170"), "'hieght' is unclear: make it 'height_cm'");
        VERIFY_ERROR(manifest("path,Height\na,70"), "'70' could be centimetres or inches");
        VERIFY_ERROR(manifest("TrialID,path\nt1,a\nt2,b"), "'TrialID' is unclear: make it 'id'");
        QCOMPARE(understood(manifest("TrialID,path,id\nt1,a")), "a|a||t1\n");
        QVERIFY(manifest("site id,path,patient age\nx,a,1\nx,b,2").warnings.empty());
        QVERIFY(manifest("path,weight at scan\na,70")
                    .warnings.at(0)
                    .starts_with("the column 'weight at scan' is only copied"));
    }

    void damagedManifestsAreReadOrRefused() {
        const std::string text =
            "Title\r\nid;path;stack;lv;rv_x;rv_y;rv_slice;note\r\np1;a;0;1,5 2 "
            "3;4;5;6;\"two\r\nlines\"\r\n"
            "../p2;C:\\cohort\\a;1;;;;;=1+1\r\n;scans/b é.nii.gz;;\"7,8,9\";;;;\r\n";
        const QByteArray wide = QStringEncoder(QStringEncoder::Utf16LE)
                                    .encode(QChar(0xfeff) + QString::fromStdString(text));
        for (const std::string& good : {text, wide.toStdString()}) {
            bool sound = true;
            const int refused = test::refusals(good, 1000, [&](const std::string& bytes) {
                const Cohort cohort = manifest(bytes);
                std::set<std::string> names;
                for (const Entry& entry : cohort.entries) {
                    sound = sound && names.insert(entry.name).second && !entry.id.empty() &&
                            entry.stack.value_or(0) >= 0 &&
                            entry.name.find('/') == std::string::npos &&
                            !entry.name.starts_with('.') &&
                            entry.extras.size() == cohort.extraColumns.size();
                }
            });
            QVERIFY(sound);
            VERIFY_BETWEEN(refused, 100, 900);
        }
    }

    void aFolderGivesItsStudiesInOrder() {
        for (const char* name : {"a.zip", "case10.nii", "case2.NII.GZ", "notes.txt", ".DS_Store",
                                 "__MACOSX/a", "a/labels.nii", "odd\xff.zip",
                                 "old/run/records/myofield.lock", "old/run/labels.nii"}) {
            QDir().mkpath(QFileInfo(QString::fromLatin1(at(concat("cohort/", name)))).path());
            std::fclose(std::fopen(at(concat("cohort/", name)).c_str(), "w"));
        }
        QDir(scratch->path()).mkpath("cohort/empty");
        QDir(scratch->path()).mkpath("cohort/new/results");
        const Cohort cohort = readFolder(at("cohort"), at("cohort/new/results"));
        std::vector<std::string> ids;
        for (const Entry& entry : cohort.entries) ids.push_back(entry.id);
        std::remove(at("cohort/odd\xff.zip").c_str());
        QCOMPARE(join(ids, ","), "a,a.zip,case2,case10,empty,odd%FF,b é");
        QCOMPARE(cohort.skipped.size(), 1U);
        VERIFY_ERROR(readFolder(at("scans"), ""), "cannot read");
        put("one/1.dcm");
        VERIFY_ERROR(readFolder(at("one"), ""), "it is one study's folder");
    }

    void textStaysText() {
        std::vector<Entry> entries;
        for (const char* id :
             {"p-1.b", "../x", "..", "/etc/x", "a b", "a_b", "Case", "case", "-rf", "é"})
            entries.push_back({id});
        entries.push_back({std::string(500, 'n')});
        entries.push_back({std::string(501, 'n')});
        nameFiles(entries);
        QCOMPARE(entries[0].name, "p-1.b");
        std::set<std::string> names;
        for (const Entry& entry : entries) {
            QVERIFY(QRegularExpression("^\\w[\\w.~-]{0,99}$").match(entry.name.c_str()).hasMatch());
            QVERIFY(names.insert(lowerCase(entry.name)).second);
        }
        QCOMPARE(io::csvLine({"a;=b", "c\n@d", "\t+e", "＝f", "g-h; i"}),
                 "\"a;'=b\",\"c\n'@d\",\"\t'+e\",'＝f,\"g-h; i\"\r\n");
    }
};

QTEST_GUILESS_MAIN(ManifestTest)
#include "manifest_test.moc"
