/// <reference path="../../io/script/segue.d.ts" />
/// <reference path="dates.js" />

const result = input[0];
const observations = [];
for (let index = 1; index <= result.getRepeatCount("OBX"); ++index) {
  const code = result.getField(`OBX[${index}]-3.1`);
  const test = lookup("Tests", code);
  if (test === null) throw new Error(`tests.csv has no code ${code}`);
  observations.push({
    loinc: test.LOINC,
    name: test.Name,
    value: result.getField(`OBX[${index}]-5`),
    unit: result.getField(`OBX[${index}]-6.1`),
    flag: result.getField(`OBX[${index}]-8.1`),
  });
}

const next = output.append(result);
next.setProperty("Patient", result.getField("PID-3.1"));
next.text = JSON.stringify({
  patient: result.getField("PID-3.1"),
  collected: isoTime(result.getField("OBR-7")),
  abnormal: observations.some(({ flag }) => flag !== "" && flag !== "N"),
  observations,
});
