// Runs one function until it has been compiled and has used some processor time.
function hotFunction(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum * 31 + i) | 0;
  return sum;
}

const start = process.cpuUsage();
while (process.cpuUsage(start).user < 300000) hotFunction(1000000);
